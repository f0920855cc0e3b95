package dev.boundpermit.cli;

import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.audit.AuditSink;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.AuditFailure;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Recording;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that say what it keeps of each request. */
final class AuditOptions {
  @Option(
      names = "--audit",
      paramLabel = "FILE",
      description = "Keep a signed log of every verdict; - for unsigned lines on standard output.")
  private @Nullable Path log;

  @Option(
      names = "--audit-key",
      paramLabel = "KEY",
      description = "The private key that signs the log. Default: --key." + PrivateKeys.FORMS)
  private @Nullable String ownKey;

  @Option(
      names = "--audit-checkpoints",
      paramLabel = "FILE",
      description = "Where checkpoints are appended. Default: the log's name with .checkpoints.")
  private @Nullable Path checkpoints;

  @Option(
      names = "--audit-roll-over",
      paramLabel = "BYTES",
      description = "The size from which a new file is begun. Default: 268435456.")
  private @Nullable Long rollOverAt;

  @Option(
      names = "--audit-continue",
      description = "Do not wait for the log, and go on while it fails. Lost events are counted.")
  private boolean goOn;

  @Option(
      names = "--audit-strangers",
      paramLabel = "N",
      description = "How many requests a minute that do not pass step 8 get an event. Default: 60.")
  private @Nullable Integer unauthenticatedPerMinute;

  @Option(
      names = "--record",
      paramLabel = "FILE",
      description =
          "Record whole requests, WITH THEIR BODIES, for permit replay. The file has mode 0600.")
  private @Nullable Path recording;

  @Option(
      names = "--record-max",
      paramLabel = "BYTES",
      description = "The size at which the recording stops. Default: 1073741824.")
  private @Nullable Long recordAtMost;

  boolean isOnStdout() {
    return log != null && log.toString().equals("-");
  }

  /** Tells whether requests fail while the log cannot be written. */
  boolean stopsRequests() {
    return !goOn;
  }

  /** Gives the verifier its log; null if there is none to close. */
  @Nullable AuditFile openLog(
      PermitVerifier.Builder verifier, @Nullable String key, Terminal terminal) throws IOException {
    boolean hasFileOptions = ownKey != null || checkpoints != null || rollOverAt != null;
    if (log == null) {
      if (hasFileOptions || goOn || unauthenticatedPerMinute != null) {
        throw new FormatException("the options of the log need --audit FILE");
      }
      return null;
    }
    verifier.onAuditFailure(goOn ? AuditFailure.CONTINUE : AuditFailure.STOP);
    Optional.ofNullable(unauthenticatedPerMinute).ifPresent(verifier::auditedStrangersPerMinute);
    if (isOnStdout()) {
      if (hasFileOptions) {
        throw new FormatException("--audit - is not signed, and has no checkpoints or rollover");
      }
      verifier.audit(AuditSink.console(terminal.out()));
      return null;
    }
    String signer = ownKey == null ? key : ownKey;
    if (signer == null) {
      throw new FormatException("--audit needs a key to sign with: give --key or --audit-key");
    }
    AuditFile.Builder settings = AuditFile.builder(log, PrivateKeys.open(signer));
    Optional.ofNullable(checkpoints).ifPresent(settings::checkpointFile);
    Optional.ofNullable(rollOverAt).ifPresent(settings::rollOverAt);
    AuditFile file = settings.open();
    verifier.audit(file);
    return file;
  }

  /** Gives the verifier its recording; null if there is none. */
  @Nullable Recording openRecording(PermitVerifier.Builder verifier) throws IOException {
    if (recording == null) {
      if (recordAtMost != null) {
        throw new FormatException("--record-max needs --record FILE");
      }
      return null;
    }
    Recording open =
        recordAtMost == null
            ? Recording.appendTo(recording)
            : Recording.appendTo(recording, recordAtMost);
    verifier.recording(open);
    return open;
  }
}
