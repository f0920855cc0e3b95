package dev.boundpermit.cli;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The keys that a check is given from outside, and how its answer is told. */
final class LedgerKeys {
  @Option(
      names = "--key",
      paramLabel = "PUBLIC.jwk",
      description =
          "A writer's public key, which you did not take from the database. May be repeated.")
  private List<Path> files = new ArrayList<>();

  LedgerVerifier verifier() throws IOException {
    List<VerificationKey> keys = new ArrayList<>();
    for (Path file : files) {
      keys.add(VerificationKey.load(file));
    }
    return LedgerVerifier.of(keys);
  }

  /**
   * Returns the exit code. Whoever gives keys or checkpoints asks for verified: less is
   * could-not-check.
   */
  int tell(
      Subcommand command, LedgerReport report, boolean hasCheckpoints, List<String> unlessFailed) {
    Assurance assurance = report.assurance();
    Map<String, Object> counts = new LinkedHashMap<>();
    Arrays.stream(Assurance.values())
        .forEach(state -> counts.put(state.code(), report.rows(state)));
    if (command.json) {
      command.terminal.json(
          JsonValues.members(
              "state",
              assurance.code(),
              "rows",
              counts,
              "checkpointed",
              report.checkpointed(),
              "last_unsigned",
              report.lastUnsigned().orElse(null),
              "fault",
              report.fault().orElse(null)));
    } else if (assurance == Assurance.FAILED) {
      command.terminal.line("failed: " + report.fault().orElseThrow());
    } else {
      Arrays.stream(Assurance.values())
          .filter(state -> report.rows(state) > 0)
          .forEach(
              state ->
                  command.terminal.line(
                      state.code()
                          + ": "
                          + report.rows(state)
                          + (report.rows(state) == 1 ? " row, " : " rows, ")
                          + restsOn(state)));
      unlessFailed.forEach(command.terminal::line);
    }
    if (assurance == Assurance.FAILED) {
      return Exit.REFUSED;
    }
    return (files.isEmpty() && !hasCheckpoints) || assurance == Assurance.VERIFIED
        ? Exit.OK
        : Exit.COULD_NOT_CHECK;
  }

  private String restsOn(Assurance state) {
    return switch (state) {
      case VERIFIED ->
          files.isEmpty()
              ? "against your checkpoint or hash; with no --key, who wrote them is not checked"
              : "against a key that you gave";
      case SELF_CONSISTENT ->
          "against the key that the row itself names, which a forger could have put there; get the public key from its owner, and give that as --key";
      case ABSENT, FAILED -> "with no signature: the hashes agree, but anyone could have made them";
    };
  }
}
