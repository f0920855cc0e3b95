package dev.boundpermit.cli;

import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.issuer.Closing;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.issuer.ConfirmationVerifier;
import dev.boundpermit.issuer.PermitClient;
import dev.boundpermit.issuer.RequestSigner;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "close",
    description =
        "Asks an API what became of a permit, and uses it up if it is unused. It exits with 0 if the API confirms either outcome.")
final class CloseCommand extends Subcommand {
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
      description = "The permit; - for standard input.")
  private Path permit;

  @Option(
      names = "--recipient-key",
      required = true,
      paramLabel = "PUBLIC",
      description = "The public key of the API's confirmations, JWK or PEM.")
  private Path recipientKey;

  @Option(
      names = "--url",
      required = true,
      paramLabel = "URL",
      description = "The API's origin, with the application's root path if it has one.")
  private URI base;

  CloseCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    Closing closing = close(terminal.read(permit, MAX_FILE_BYTES, Subcommand::savedToken));
    Optional<String> token = closing.confirmation().map(Confirmation::token);
    if (json) {
      terminal.json(
          members(
              "outcome", Text.lowerAscii(closing.outcome().name()).replace('_', '-'),
              "detail", closing.toString(),
              "confirmation", token.orElse(null)));
    } else {
      terminal.line(closing.toString());
      token.ifPresent(terminal::line);
    }
    return switch (closing.outcome()) {
      case EFFECTED, NOTHING_HAPPENED -> Exit.OK;
      case UNKNOWN -> Exit.REFUSED;
      case UNFINISHED, UNANSWERED -> Exit.COULD_NOT_CHECK;
    };
  }

  private Closing close(CompactJws token) throws IOException {
    String audience = String.valueOf(token.claims().get("aud"));
    PermitClient client =
        PermitClient.of(
            RequestSigner.of(PrivateKeys.open(key)),
            ConfirmationVerifier.of(audience, VerificationKey.load(recipientKey)));
    try {
      return client.close(HttpClient.newHttpClient(), PermitClient.closeUrl(base), token.text());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the close was interrupted");
    }
  }
}
