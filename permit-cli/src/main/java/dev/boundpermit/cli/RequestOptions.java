package dev.boundpermit.cli;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.OutgoingRequest;
import dev.boundpermit.core.internal.sf.Syntax;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options that describe an HTTP request, which {@code action}, {@code mint} and {@code sign}
 * share.
 */
final class RequestOptions {
  private static final String CONTENT_TYPE = "Content-Type";

  /** The URL, the body and the signature decide these. */
  private static final Set<String> NOT_FOR_CALLERS =
      Set.of(
          "host",
          "content-length",
          "transfer-encoding",
          "aadp-permit",
          "content-digest",
          "idempotency-key",
          "signature",
          "signature-input");

  @Option(names = "--url", paramLabel = "URL", description = "Where the request goes.")
  private @Nullable URI url;

  @Option(names = "--method", paramLabel = "M", description = "The method. Default: POST.")
  private @Nullable String method;

  @Option(
      names = "--body",
      paramLabel = "FILE",
      description = "The body, taken byte for byte. Send it with curl --data-binary.")
  private @Nullable Path bodyFile;

  @Option(
      names = "--content-type",
      paramLabel = "TYPE",
      description = "Default: application/json, if there is a body.")
  private @Nullable String contentType;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "'NAME: VALUE'",
      description = "Another header field.")
  private List<String> headers = new ArrayList<>();

  /**
   * A request that is not signed yet.
   *
   * @param fields its header fields, in the order and the spelling in which they are printed
   */
  record Unsigned(Request.Builder builder, Map<String, String> fields) {}

  boolean isAnyGiven() {
    return url != null
        || method != null
        || bodyFile != null
        || contentType != null
        || !headers.isEmpty();
  }

  @Nullable Path bodyFile() {
    return bodyFile;
  }

  Unsigned read(Terminal terminal) throws IOException {
    if (url == null) {
      throw new FormatException("--url is missing; it says where the request goes");
    }
    byte[] body =
        bodyFile == null
            ? new byte[0]
            : terminal.read(bodyFile, Subcommand.MAX_FILE_BYTES, bytes -> bytes);
    Request.Builder request =
        OutgoingRequest.request(Objects.requireNonNullElse(method, "POST"), url).body(body);
    Map<String, String> fields = fields(body.length > 0);
    fields.forEach(request::header);
    return new Unsigned(request, fields);
  }

  private Map<String, String> fields(boolean hasBody) {
    Map<String, String> fields = new LinkedHashMap<>();
    if (contentType != null) {
      fields.put(CONTENT_TYPE, printable("--content-type", contentType));
    }
    for (String line : headers) {
      // The line is not shown, since it may hold a token.
      String[] parts = line.split(":", 2);
      if (parts.length < 2 || !Syntax.isHttpToken(parts[0])) {
        throw new FormatException(
            "--header takes a name, a colon and a value, such as 'X-Tenant-Id: acme'");
      } else if (NOT_FOR_CALLERS.contains(Text.lowerAscii(parts[0]))) {
        throw new FormatException(
            "--header cannot set " + parts[0] + ", which the command writes itself");
      } else if (has(fields, parts[0])) {
        throw new FormatException("the header " + parts[0] + " is given twice");
      }
      fields.put(parts[0], printable("the header " + parts[0], Text.trimSpaces(parts[1])));
    }
    if (hasBody && !has(fields, CONTENT_TYPE)) {
      fields.put(CONTENT_TYPE, "application/json");
    }
    return fields;
  }

  private static boolean has(Map<String, String> fields, String name) {
    return fields.keySet().stream().anyMatch(name::equalsIgnoreCase);
  }

  private static String printable(String subject, String value) {
    if (!value.matches("[ -~]*")) {
      throw new FormatException(subject + " must be printable ASCII");
    }
    return value;
  }
}
