package dev.boundpermit.cli;

import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.KeyChange;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description = "Checks a signed log, and names the first record that is broken.")
final class AuditVerifyCommand extends Subcommand {
  @Option(
      names = "--key",
      required = true,
      paramLabel = "PUBLIC.jwk",
      description =
          "The writer's public key. If it was changed, repeat this for each key, the oldest first.")
  private List<Path> keyFiles;

  @Mixin private LogOptions log;

  AuditVerifyCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    List<VerificationKey> keys = LogOptions.publicKeys(keyFiles);
    AuditReport report = log.verify(keys, terminal);
    List<String> restsOn = report.ok() ? restsOn(report, keys) : List.of();
    if (json) {
      Map<String, @Nullable Object> result = members("ok", report.ok(), "count", report.count());
      result.put(
          "brokenAt",
          report
              .brokenAt()
              .map(at -> members("seq", at.seq(), "reason", at.reason()))
              .orElse(null));
      result.put("checkpointed", report.checkpointed());
      result.put(
          "keyChanges",
          report.keyChanges().stream()
              .map(
                  change ->
                      members(
                          "seq",
                          change.seq(),
                          "key",
                          change.key().thumbprint(),
                          "endorsed",
                          change.isEndorsed()))
              .toList());
      result.put("restsOn", restsOn);
      terminal.json(result);
    } else {
      terminal.line(report.ok() ? "ok: " + report : report.toString());
      restsOn.forEach(terminal::line);
    }
    return report.ok() ? Exit.OK : Exit.REFUSED;
  }

  private List<String> restsOn(AuditReport report, List<VerificationKey> keys) throws IOException {
    List<String> lines = new ArrayList<>();
    lines.add(
        report.count() == 0
            ? "The log has no records."
            : "It rests on the key "
                + keys.get(keys.size() - 1).thumbprint()
                + ", whose holder could have written any of it.");
    for (KeyChange change : report.keyChanges()) {
      lines.add(
          "At seq "
              + change.seq()
              + " it changes to the key "
              + change.key().thumbprint()
              + (change.isEndorsed()
                  ? ", which the previous key endorsed."
                  : ". The previous key was declared lost, so only checkpoints show that nothing was cut before that."));
    }
    log.start()
        .ifPresent(start -> lines.add("Records up to seq " + start.count() + " were not read."));
    if (log.hasNoLiveFile()) {
      lines.add("The live file is missing: only its earlier parts were read.");
    }
    if (!log.hasCheckpoints()) {
      lines.add("There is no --checkpoint, so a cut tail would not show.");
    } else if (report.checkpointed() == 0) {
      lines.add("No checkpoint covers a record, so a cut tail would not show.");
    } else {
      lines.add(
          "Checkpoints hold it up to seq "
              + report.checkpointed()
              + ", if its keeper could not reach them; a cut after that would not show.");
    }
    return lines;
  }
}
