package dev.boundpermit.testvectors.internal;

import dev.boundpermit.core.internal.text.Text;
import java.io.StringWriter;
import java.util.Map;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Grades as JUnit XML, with a suite for each step. */
public final class JunitReport {
  private JunitReport() {}

  public static String of(Grades grades) {
    StringWriter text = new StringWriter();
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      xml.writeStartDocument("UTF-8", "1.0");
      start(xml, "testsuites", "conformance", grades);
      for (Map.Entry<GradeRow, Grades> row : grades.byTopic().entrySet()) {
        start(xml, "testsuite", row.getKey().name(), row.getValue());
        for (Grade grade : row.getValue().all()) {
          testCase(xml, grade);
        }
        xml.writeEndElement();
      }
      xml.writeEndDocument();
      xml.close();
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
    return text + "\n";
  }

  private static void start(XMLStreamWriter xml, String element, String name, Grades grades)
      throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    xml.writeAttribute("name", name);
    xml.writeAttribute("tests", String.valueOf(grades.all().size()));
    xml.writeAttribute("failures", String.valueOf(grades.failures().size()));
  }

  private static void testCase(XMLStreamWriter xml, Grade grade) throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", grade.vector().topic().name());
    xml.writeAttribute("name", legal(grade.vector().id()));
    if (grade.failure().isPresent()) {
      xml.writeEmptyElement("failure");
      xml.writeAttribute("message", legal(grade.failure().get()));
    }
    xml.writeEndElement();
  }

  /** XML has no escape for control characters, or for these two. */
  private static String legal(String text) {
    return Text.printable(text).replaceAll("[\\x{FFFE}\\x{FFFF}]", "?");
  }
}
