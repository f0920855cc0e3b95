package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.sf.Syntax;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An HTTP request in a file. The head may be saved in any usual way. The body is signed, so it is
 * taken byte for byte.
 */
final class SavedRequest {
  private static final int MAX_LINES = 1000;
  private static final Pattern START =
      Pattern.compile("(\\S++) ++(\\S++)(?: ++HTTP/[0-9.]++)?[ \\t]*+");
  private static final Pattern ABSOLUTE = Pattern.compile("(?is)(https?)://([^/?#]+)(.*)");

  private final String text;
  private final Map<String, List<String>> fields = new LinkedHashMap<>();
  private int position;
  private int lineNumber;

  private SavedRequest(byte[] saved) {
    text = new String(ByteOrderMark.strip(saved), ISO_8859_1);
  }

  /**
   * Reads a request.
   *
   * @param scheme for a request whose first line has none
   */
  static Request read(byte[] saved, String scheme) {
    return new SavedRequest(saved).request(scheme);
  }

  static byte[] write(Request request, Map<String, String> fields) {
    StringBuilder text = new StringBuilder();
    text.append(request.method()).append(' ').append(request.target()).append(" HTTP/1.1\r\n");
    text.append("Host: ").append(request.authority()).append("\r\n");
    fields.forEach((name, value) -> text.append(name).append(": ").append(value).append("\r\n"));
    text.append("Content-Length: ").append(request.bodyLength()).append("\r\n\r\n");
    return text.append(new String(request.body(), ISO_8859_1)).toString().getBytes(ISO_8859_1);
  }

  private Request request(String scheme) {
    Matcher start = startLine();
    readFields();
    Matcher url = ABSOLUTE.matcher(start.group(2));
    Request.Builder request =
        url.matches()
            ? Request.builder(start.group(1), url.group(2), url.group(3).replaceFirst("^/?", "/"))
                .scheme(url.group(1))
            : Request.builder(start.group(1), host(), start.group(2)).scheme(scheme);
    return request.headers(fields).body(body().getBytes(ISO_8859_1)).build();
  }

  private Matcher startLine() {
    String line = nextLine();
    while (line.isBlank()) {
      if (position == text.length()) {
        throw new FormatException("there is no request in it");
      }
      line = nextLine();
    }
    Matcher start = START.matcher(line);
    if (!start.matches() || !Syntax.isHttpToken(start.group(1))) {
      // The line is not shown: given the wrong file, it is a private key.
      throw fault("expected a request line such as POST /v1/transfers HTTP/1.1, saved as UTF-8");
    }
    return start;
  }

  private void readFields() {
    for (String line = nextLine(); !line.isBlank(); line = nextLine()) {
      int colon = line.indexOf(':');
      if (colon < 0 || !Syntax.isHttpToken(line.substring(0, colon))) {
        throw fault(
            "expected a field such as Host: api.example, on one line, or a blank line before the body");
      }
      fields
          .computeIfAbsent(Text.lowerAscii(line.substring(0, colon)), name -> new ArrayList<>())
          .add(Text.trimSpaces(line.substring(colon + 1)));
    }
  }

  private String host() {
    List<String> hosts = fields.getOrDefault("host", List.of());
    if (hosts.size() != 1) {
      throw fault(
          "the head ends here with "
              + hosts.size()
              + " Host fields, and needs one; a blank line ends the head");
    }
    return hosts.get(0);
  }

  private String body() {
    if (fields.containsKey("transfer-encoding")) {
      throw new FormatException(
          "the request has Transfer-Encoding; save its body unchunked, with Content-Length in place of that field");
    }
    String rest = text.substring(position);
    List<String> lengths = fields.get("content-length");
    if (lengths == null) {
      return rest;
    }
    if (lengths.size() != 1 || !lengths.get(0).matches("[0-9]{1,9}")) {
      throw new FormatException("Content-Length must be one number of at most 9 digits");
    }
    int length = Integer.parseInt(lengths.get(0));
    if (rest.length() < length || !rest.substring(length).isBlank()) {
      throw fault(
          "Content-Length is "
              + length
              + ", and "
              + rest.length()
              + " bytes follow this blank line; was the body edited, or were its line endings changed?");
    }
    return rest.substring(0, length);
  }

  private String nextLine() {
    if (++lineNumber > MAX_LINES) {
      throw new FormatException("the head has more than " + MAX_LINES + " lines");
    }
    int end = text.indexOf('\n', position);
    String line = text.substring(position, end < 0 ? text.length() : end);
    position = end < 0 ? text.length() : end + 1;
    line = line.endsWith("\r") ? line.substring(0, line.length() - 1) : line;
    if (line.indexOf('\r') >= 0) {
      throw fault(
          "there is a carriage return inside the line; line endings must be CRLF or LF, saved as UTF-8");
    }
    return line;
  }

  private FormatException fault(String cause) {
    return new FormatException(cause).at("line " + lineNumber);
  }
}
