package dev.boundpermit.cli;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.key.Signer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  @Mixin private RequestOptions parts;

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
    RequestOptions.Unsigned unsigned = parts.read(terminal);
    Request request = unsigned.builder().build();
    Map<String, String> fields = new LinkedHashMap<>(unsigned.fields());
    fields.putAll(
        Binding.sign(
            unsigned.builder(),
            token.text(),
            PermitFormat.id(token.claims()),
            presenter,
            time.clock().instant(),
            emptyQuery
                ? SignatureBase.AbsentQuery.EMPTY
                : SignatureBase.AbsentQuery.QUESTION_MARK));
    warnOfRefusal(token, presenter, request);
    print(request, fields);
    return Exit.OK;
  }

  /** It signs all the same, so that a recipient's refusals can be tried out. */
  private void warnOfRefusal(CompactJws token, Signer presenter, Request request) {
    if (!PermitFormat.presenterThumbprint(token.claims())
        .equals(Optional.of(presenter.verificationKey().thumbprint()))) {
      terminal.warn(
          "warning: the permit is not bound to the key in "
              + key
              + ", so step 8 will refuse this request");
    }
    if (ByteOrderMark.starts(request.body())
        && Binding.field(request, "Content-Type").contains("json")) {
      terminal.warn(
          "warning: "
              + parts.bodyFile()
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
