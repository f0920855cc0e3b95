package dev.boundpermit.cli;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.proof.Anchor;
import dev.boundpermit.decider.proof.DecisionStory;
import dev.boundpermit.decider.proof.ProofCheck;
import dev.boundpermit.decider.proof.ProofReport;
import dev.boundpermit.decider.proof.ProofVerifier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The keys and the anchor that a proof is checked against, and how the result is told. */
final class ProofTrust {
  @Option(
      names = "--key",
      paramLabel = "PUBLIC.jwk",
      description = "The decider's public key, which you got from its owner. May be repeated.")
  private List<Path> keys = new ArrayList<>();

  @Option(names = "--anchor", paramLabel = "FILE", description = "An anchor that you have kept.")
  private @Nullable Path anchor;

  @Option(
      names = "--recipient-key",
      paramLabel = "PUBLIC.jwk",
      description = "The recipient's public key, if it must have confirmed. May be repeated.")
  private List<Path> recipientKeys = new ArrayList<>();

  Optional<Anchor> anchor() throws IOException {
    return anchor == null ? Optional.empty() : Optional.of(Anchor.load(anchor));
  }

  ProofVerifier verifier() throws IOException {
    ProofVerifier verifier =
        ProofVerifier.of(LogOptions.publicKeys(keys))
            .confirmedBy(LogOptions.publicKeys(recipientKeys));
    return anchor().map(verifier::against).orElse(verifier);
  }

  /** Prints the state and each check, and returns the exit code. */
  static int tell(Subcommand command, ProofReport report) {
    Terminal terminal = command.terminal;
    if (command.json) {
      terminal.json(json(report));
    } else {
      terminal.line(report.state().code() + report.story().map(ProofTrust::subject).orElse(""));
      for (ProofCheck check : report.checks()) {
        terminal.line(
            "  %-15s  %-13s  %s".formatted(check.result().code(), check.name(), check.detail()));
      }
      report.row().or(report::rowHash).ifPresent(terminal::line);
    }
    return switch (report.state()) {
      case VERIFIED -> Exit.OK;
      case FAILED -> Exit.REFUSED;
      case ABSENT, SELF_CONSISTENT -> Exit.COULD_NOT_CHECK;
    };
  }

  private static String subject(DecisionStory story) {
    return ": decision " + story.decision() + ". " + story.headline() + '.';
  }

  private static Map<String, @Nullable Object> json(ProofReport report) {
    Map<String, @Nullable Object> members =
        JsonValues.members(
            "state", report.state().code(),
            "kind", report.kind().code(),
            "checks",
                report.checks().stream()
                    .map(
                        check ->
                            JsonValues.members(
                                "name", check.name(),
                                "state", check.result().code(),
                                "detail", check.detail()))
                    .toList(),
            "origin", report.anchor().map(Anchor::origin).orElse(null),
            "size", report.anchor().map(Anchor::size).orElse(null),
            "row_hash", report.rowHash().orElse(null),
            "row",
                report.row().map(line -> StrictJson.object(line, JsonLimits.DEFAULT)).orElse(null),
            "decision", report.story().map(DecisionStory::decision).orElse(null),
            "summary", report.story().map(DecisionStory::headline).orElse(null));
    members.values().removeIf(Objects::isNull);
    return members;
  }
}
