package dev.boundpermit.server.jetty;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.jetty.http.HttpFields;

/**
 * Reads header fields that are lists. A quotation mark cannot hide a comma, as it can from Jetty.
 */
public final class FieldLists {
  private FieldLists() {}

  /**
   * Returns what stands between the commas of all the field's lines, without the spaces around it.
   */
  public static List<String> elements(HttpFields fields, String name) {
    List<String> elements = new ArrayList<>();
    for (String line : fields.getValuesList(name)) {
      for (String element : line.split(",", -1)) {
        elements.add(element.strip());
      }
    }
    return elements;
  }
}
