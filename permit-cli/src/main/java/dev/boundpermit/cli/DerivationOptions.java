package dev.boundpermit.cli;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.route.DerivedAction;
import dev.boundpermit.verifier.route.Routes;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options from which an action is derived: a recipient's trust, and a request to it. */
final class DerivationOptions {
  @Option(
      names = "--trust",
      paramLabel = "FILE",
      description =
          "The recipient's trust file, whose action types say how a request becomes an action.")
  private @Nullable Path trustFile;

  @Mixin private RequestOptions parts;

  @Option(
      names = "--request",
      paramLabel = "REQUEST.http",
      description = "A saved request, in place of --url and its options; - for standard input.")
  private @Nullable Path saved;

  /** A request's type and action, with the trust by which they were derived. */
  record Derivation(Trust trust, DerivedAction derived) {}

  boolean isAnyGiven() {
    return trustFile != null || saved != null || parts.isAnyGiven();
  }

  Derivation derive(Terminal terminal) throws IOException {
    if (trustFile == null) {
      throw new FormatException(
          "--trust is missing; its action types say how a request becomes an action");
    } else if (saved != null && parts.isAnyGiven()) {
      throw new FormatException(
          "--request has the whole request, so leave out --url and its options");
    }
    Trust trust = Trust.load(trustFile);
    Request request =
        saved == null
            ? parts.read(terminal).builder().build()
            : terminal.read(
                saved, Subcommand.MAX_FILE_BYTES, bytes -> SavedRequest.read(bytes, "https"));
    return new Derivation(trust, Routes.of(trust).derive(request));
  }
}
