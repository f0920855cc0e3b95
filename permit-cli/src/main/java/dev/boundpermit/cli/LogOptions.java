package dev.boundpermit.cli;

import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.LogFiles;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name a signed log, and what it is to be held to. */
final class LogOptions {
  @Option(
      names = "--checkpoint",
      paramLabel = "FILE",
      description = "Checkpoints that the log must meet. Without one, a cut tail does not show.")
  private List<Path> checkpoints = new ArrayList<>();

  @Option(
      names = "--after",
      paramLabel = "FILE",
      description = "The one checkpoint at which the log starts, if its older files are archived.")
  private @Nullable Path after;

  @Parameters(
      paramLabel = "LOG",
      arity = "1..*",
      description =
          "The log, whose rolled-over files are found beside it; or several files, in order.")
  private List<Path> files = new ArrayList<>();

  static List<VerificationKey> publicKeys(List<Path> files) throws IOException {
    List<VerificationKey> keys = new ArrayList<>();
    for (Path file : files) {
      keys.add(VerificationKey.load(file));
    }
    return keys;
  }

  boolean hasCheckpoints() {
    return !checkpoints.isEmpty() || after != null;
  }

  List<Path> files() throws IOException {
    if (files.size() == 1) {
      return LogFiles.after(files.get(0), start().map(Checkpoint::count).orElse(0L));
    }
    if (files.get(1).toString().startsWith(files.get(0) + ".")) {
      throw new FormatException(
          "name the log alone: the files beside it are found, and put in order");
    }
    return files;
  }

  boolean hasNoLiveFile() {
    return files.size() == 1 && !Files.exists(files.get(0));
  }

  Optional<Checkpoint> start() throws IOException {
    List<Checkpoint> found = after == null ? List.of() : Checkpoint.load(after);
    if (found.size() > 1) {
      throw new FormatException(
          "--after takes a file with one checkpoint, and this has " + found.size());
    }
    return found.stream().findFirst();
  }

  AuditReport verify(List<VerificationKey> keys, Terminal terminal) throws IOException {
    List<Checkpoint> all = new ArrayList<>();
    for (Path file : checkpoints) {
      all.addAll(Checkpoint.load(file));
    }
    try (Progress progress = new Progress(terminal)) {
      AuditVerifier whole = AuditVerifier.of(keys.get(0)).against(all).withProgress(progress::show);
      for (VerificationKey later : keys.subList(1, keys.size())) {
        whole = whole.continuedUnder(later);
      }
      AuditVerifier verifier = start().map(whole::after).orElse(whole);
      return files.size() == 1 ? verifier.verify(files.get(0)) : verifier.verify(files());
    }
  }
}
