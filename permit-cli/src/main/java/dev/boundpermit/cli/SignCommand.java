package dev.boundpermit.cli;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.OutgoingRequest;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "sign", description = "Prints an HTTP request that carries a permit and is signed.")
final class SignCommand extends Subcommand {
  @Option(
      names = "--key",
      required = true,
      paramLabel = "KEY",
      description = "The presenter's private key." + PrivateKeys.FORMS)
  private String key;

  @Option(
      names = "--permit",
      required = true,
      paramLabel = "FILE",
      description = "The permit's file; - for standard input.")
  private Path permit;

  @Option(
      names = "--url",
      required = true,
      paramLabel = "URL",
      description = "Where the request goes.")
  private URI url;

  @Option(names = "--method", paramLabel = "M", description = "The method. Default: POST.")
  private String method = "POST";

  @Option(
      names = "--body",
      paramLabel = "FILE",
      description = "The body, signed byte for byte. Send it with curl --data-binary.")
  private @Nullable Path bodyFile;

  @Option(
      names = "--content-type",
      paramLabel = "TYPE",
      description = "Default: application/json, if there is a body.")
  private @Nullable String contentType;

  @Option(names = "--headers", description = "Print the fields alone, for curl -H @file.")
  private boolean fieldsAlone;

  @Option(
      names = "--empty-query",
      description =
          "Sign an absent query as the empty text, for a recipient that follows onedoor's guide.")
  private boolean emptyQuery;

  @Mixin private TimeOption time;

  SignCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    Signer presenter = PrivateKeys.open(key);
    CompactJws token = terminal.read(permit, MAX_FILE_BYTES, Subcommand::savedToken);
    byte[] body =
        bodyFile == null ? new byte[0] : terminal.read(bodyFile, MAX_FILE_BYTES, bytes -> bytes);
    Request.Builder unsigned = OutgoingRequest.request(method, url).body(body);
    Request request = unsigned.build();
    Map<String, String> fields = new LinkedHashMap<>();
    if (contentType != null || body.length > 0) {
      fields.put("Content-Type", Objects.requireNonNullElse(contentType, "application/json"));
    }
    if (!fields.getOrDefault("Content-Type", "").matches("[ -~]*")) {
      throw new FormatException("--content-type must be printable ASCII");
    }
    fields.putAll(
        Binding.sign(
            unsigned,
            token.text(),
            PermitFormat.id(token.claims()),
            presenter,
            time.clock().instant(),
            emptyQuery
                ? SignatureBase.AbsentQuery.EMPTY
                : SignatureBase.AbsentQuery.QUESTION_MARK));
    warnOfRefusal(token, presenter, body);
    print(request, fields);
    return Exit.OK;
  }

  /** It signs all the same, so that a recipient's refusals can be tried out. */
  private void warnOfRefusal(CompactJws token, Signer presenter, byte[] body) {
    if (!PermitFormat.presenterThumbprint(token.claims())
        .equals(Optional.of(presenter.verificationKey().thumbprint()))) {
      terminal.warn(
          "warning: the permit is not bound to the key in "
              + key
              + ", so step 8 will refuse this request");
    }
    if (ByteOrderMark.starts(body)) {
      terminal.warn(
          "warning: "
              + bodyFile
              + " starts with a byte order mark, which is signed too, so step 9 will refuse this request");
    }
  }

  private void print(Request request, Map<String, String> fields) {
    if (json) {
      terminal.json(
          members(
              "method",
              request.method(),
              "scheme",
              request.scheme(),
              "authority",
              request.authority(),
              "target",
              request.target(),
              "headers",
              fields.entrySet().stream()
                  .map(field -> List.of(field.getKey(), field.getValue()))
                  .toList(),
              "body_base64",
              Base64.getEncoder().encodeToString(request.body())));
    } else if (fieldsAlone) {
      fields.forEach((name, value) -> terminal.line(name + ": " + value));
    } else {
      terminal.out().writeBytes(SavedRequest.write(request, fields));
    }
  }
}
