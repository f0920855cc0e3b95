package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "verify", description = "Runs the thirteen steps on a saved HTTP request.")
final class VerifyCommand extends Subcommand {
  @Option(
      names = "--trust",
      required = true,
      paramLabel = "FILE",
      description = "The trust file, JSON or YAML.")
  private Path trust;

  @Option(
      names = "--store",
      paramLabel = "URL",
      description =
          "Use the permit up in this store, such as jdbc:sqlite:permits.db. A repeat exits with 1.")
  private @Nullable String storeUrl;

  @Option(
      names = "--scheme",
      paramLabel = "SCHEME",
      description = "https or http, if the request's first line does not say. Default: https.")
  private String scheme = "https";

  @Mixin private TimeOption time;

  @Parameters(paramLabel = "REQUEST.http", description = "The request; - for standard input.")
  private Path file;

  VerifyCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    if (!List.of("https", "http").contains(scheme)) {
      throw new FormatException("--scheme is https or http, not " + quote(scheme));
    }
    PermitVerifier.Builder verifier =
        PermitVerifier.builder().trust(Trust.load(trust)).clock(time.clock());
    Request request =
        terminal.read(file, MAX_FILE_BYTES, bytes -> SavedRequest.read(bytes, scheme));
    Verdict verdict =
        storeUrl == null
            ? verifier.store(MemoryConsumeStore.create()).build().verify(request)
            : consume(verifier, request, storeUrl);
    VerdictReport report = new VerdictReport(verdict, request, storeUrl != null);
    if (json) {
      terminal.json(report.json());
    } else {
      report.lines().forEach(terminal::line);
    }
    return verdict.fold(
        verified -> Exit.OK,
        // Or else "permit verify && pay" would pay again.
        repeat -> Exit.REFUSED,
        refused -> Exit.REFUSED,
        unchecked -> Exit.COULD_NOT_CHECK);
  }

  private Verdict consume(PermitVerifier.Builder verifier, Request request, String url)
      throws IOException {
    // A mark in the future would keep every other user of the store waiting until then.
    Clock clock = time.clock().instant().isBefore(Instant.now()) ? time.clock() : Clock.systemUTC();
    try (StoreConnection open =
        StoreConnection.open(
            url, StoreConnection.Use.SINGLE_CHECK, false, StoreConnection.USUAL_RETENTION, clock)) {
      Verdict verdict =
          verifier.store(open.store()).storeDeadline(Duration.ofMinutes(1)).build().verify(request);
      if (verdict instanceof Verified verified) {
        // Whether whoever ran this goes on to act is not known, so an API that shares the store
        // must not answer a repeat with success.
        verified.effectUnknown(
            Response.json(409, "{\"detail\":\"permit verify used this permit up\"}"));
      }
      return verdict;
    }
  }
}
