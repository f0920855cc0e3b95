package dev.boundpermit.verifier.internal.action;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a multipart body, refusing any in which a common parser could find other parts, or other
 * names for them. The adapters give an application these same parts.
 */
public final class Multipart {
  /** PHP, Rack and Django refuse or drop the parts after about this many. */
  private static final int MOST_PARTS = 1000;

  private static final int MOST_HEAD_BYTES = 8192;

  /** RFC 2046 allows 70. A search for the boundary can take its length times the body's. */
  private static final int LONGEST_BOUNDARY = 128;

  private static final String CRLF = "\r\n";
  private static final String TOKEN = "[\\w!#$%&'*+.^`|~-]++";
  private static final Pattern BOUNDARY =
      Pattern.compile("(?i); *+boundary=(?:(" + TOKEN + ")|\"([!-~&&[^\",;\\\\]]++)\") *+(?=;|$)");
  private static final Pattern BOUNDARY_NAME = Pattern.compile("(?i)boundary *+[=*]");

  /**
   * Django and Starlette decode names by this parameter, and in UTF-7 {@code +AGk-d} is {@code id}.
   */
  private static final Pattern OTHER_CHARSET =
      Pattern.compile("(?i)charset(?!=(\"?)(?:utf-?8|us-ascii|iso-8859-1)\\1 *+(?:;|$))");

  private static final Pattern FIELD =
      Pattern.compile("(" + TOKEN + "):[ \\t]*+([^\\x00-\\x08\\x0A-\\x1F\\x7F]*+)");
  private static final Pattern DISPOSITION_NAME = Pattern.compile("(?i)content.disposition\\s*+:");
  private static final Pattern DISPOSITION_TYPE = Pattern.compile(TOKEN);

  /** Parsers disagree on whether a backslash escapes a quote, so none may stand before one. */
  private static final Pattern PARAMETER =
      Pattern.compile(" *+; *+(" + TOKEN + ")=(?:(" + TOKEN + ")|\"([^\"]*+)(?<!\\\\)\")");

  private static final Pattern NAME_PARAMETER = Pattern.compile("(?i);\\s*+name\\s*+[=*]");

  /**
   * One part.
   *
   * @param name null only outside {@code multipart/form-data}
   * @param filename null unless the part is a file
   * @param headers the lines of each field, by its lower-case name
   * @param offset where the part's content starts in the body
   */
  public record Part(
      @Nullable String name,
      @Nullable String filename,
      Map<String, List<String>> headers,
      int offset,
      int length) {
    /** Returns each name under which some parser would hand the part to an application. */
    public List<String> possibleNames() {
      Stream<String> names =
          name == null
              ? Stream.concat(
                  Stream.ofNullable(filename),
                  headers.getOrDefault("content-id", List.of()).stream())
              : Stream.of(name);
      return names.flatMap(found -> Stream.of(found, LooseSegments.of(found))).distinct().toList();
    }
  }

  private Multipart() {}

  public static boolean isMultipart(String contentType) {
    return Text.lowerAscii(contentType).startsWith("multipart/");
  }

  /** Returns the parts of a body whose type {@link #isMultipart}. */
  public static List<Part> parts(String contentType, byte[] body) {
    String delimiter = "--" + boundary(contentType);
    boolean isForm = Text.lowerAscii(contentType).startsWith("multipart/form-data");
    String text = new String(body, ISO_8859_1);
    int at = text.indexOf(delimiter);
    if (at < 0 || !(at == 0 || (at == CRLF.length() && text.startsWith(CRLF)))) {
      throw malformed("does not start with its boundary");
    }
    List<Part> parts = new ArrayList<>();
    while (text.startsWith(CRLF, at + delimiter.length())) {
      int start = at + delimiter.length() + CRLF.length();
      at = text.indexOf(delimiter, start);
      if (at < 0) {
        throw malformed("does not end with its boundary");
      } else if (!text.startsWith(CRLF, at - CRLF.length())) {
        throw malformed("has its boundary inside a line; its lines must end in CRLF");
      } else if (parts.size() == MOST_PARTS) {
        throw malformed("has more than " + MOST_PARTS + " parts");
      }
      parts.add(part(text, start, at - CRLF.length(), isForm));
    }
    int end = at + delimiter.length();
    if (!text.startsWith("--", end) || !text.substring(end + 2).isBlank()) {
      throw malformed("has other text after a boundary than CRLF, or than -- at its end");
    }
    return parts;
  }

  private static String boundary(String contentType) {
    Matcher found = BOUNDARY.matcher(contentType);
    if (found.find()) {
      // Some parsers search the whole field for the word, even inside another parameter's quotes.
      String before = contentType.substring(0, found.start());
      boolean isAlone =
          !Text.lowerAscii(before + contentType.substring(found.end())).contains("boundary")
              && BOUNDARY_NAME.matcher(contentType).results().count() == 1
              && before.chars().filter(c -> c == '"').count() % 2 == 0
              && (found.group().contains("boundary=") || !found.group().contains("boundary"));
      String boundary = Objects.requireNonNullElse(found.group(1), found.group(2));
      if (boundary.length() > LONGEST_BOUNDARY) {
        throw malformed("has a boundary of more than " + LONGEST_BOUNDARY + " characters");
      } else if (OTHER_CHARSET.matcher(before + contentType.substring(found.end())).find()) {
        throw malformed("has a charset other than UTF-8, US-ASCII or ISO-8859-1");
      } else if (isAlone) {
        return boundary;
      }
    }
    throw new FormatException("a multipart Content-Type must have one plain boundary parameter");
  }

  private static Part part(String text, int start, int end, boolean isForm) {
    int blank = text.indexOf(CRLF + CRLF, start - CRLF.length());
    if (blank < 0 || blank > end - CRLF.length()) {
      throw malformed("has a part with no blank line after its headers");
    } else if (blank - start > MOST_HEAD_BYTES) {
      throw malformed("has a part with more than " + MOST_HEAD_BYTES + " bytes of headers");
    }
    String head =
        new String(text.substring(start, Math.max(start, blank)).getBytes(ISO_8859_1), UTF_8);
    Map<String, List<String>> headers = headers(head);
    List<String> dispositions = headers.getOrDefault("content-disposition", List.of());
    if (dispositions.size() > 1
        || DISPOSITION_NAME.matcher(head).results().count() != dispositions.size()) {
      throw malformed("has a part that mentions Content-Disposition more than once");
    }
    Map<String, String> parameters =
        dispositions.isEmpty() ? Map.of() : parameters(dispositions.get(0));
    String name = parameters.get("name");
    if (name == null && isForm) {
      throw malformed("has a part with no name");
    } else if (name != null && (name.contains("\\") || name.contains("=?"))) {
      throw malformed("has a part whose name, " + quote(name) + ", parsers decode differently");
    }
    int offset = Math.min(end, blank + 2 * CRLF.length());
    return new Part(name, parameters.get("filename"), headers, offset, end - offset);
  }

  private static Map<String, List<String>> headers(String head) {
    Map<String, List<String>> headers = new LinkedHashMap<>();
    for (String line : head.isEmpty() ? new String[0] : head.split(CRLF, -1)) {
      Matcher field = FIELD.matcher(line);
      if (!field.matches()) {
        throw malformed("has a part with a malformed or folded header");
      }
      headers
          .computeIfAbsent(Text.lowerAscii(field.group(1)), name -> new ArrayList<>())
          .add(Text.trimSpaces(field.group(2)));
    }
    return headers;
  }

  private static Map<String, String> parameters(String disposition) {
    Map<String, String> parameters = new HashMap<>();
    Matcher type = DISPOSITION_TYPE.matcher(disposition);
    Matcher next = PARAMETER.matcher(disposition);
    int at = type.lookingAt() ? type.end() : 0;
    while (at > 0 && next.region(at, disposition.length()).lookingAt()) {
      String value = Objects.requireNonNullElse(next.group(2), next.group(3));
      if (parameters.put(Text.lowerAscii(next.group(1)), value) != null) {
        break;
      }
      at = next.end();
    }
    long names = NAME_PARAMETER.matcher(disposition).results().count();
    if (at < disposition.length() || names != (parameters.containsKey("name") ? 1 : 0)) {
      throw malformed(
          "has a Content-Disposition that parsers read differently: " + quote(disposition));
    }
    return parameters;
  }

  private static FormatException malformed(String fault) {
    return new FormatException("the multipart body " + fault);
  }
}
