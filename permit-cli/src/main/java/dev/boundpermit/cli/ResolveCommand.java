package dev.boundpermit.cli;

import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.store.StoredReservation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "resolve",
    description = "Settles a record, for good, once you have found out what happened.")
final class ResolveCommand extends Subcommand {
  private static final Duration MAY_BE_RUNNING = Duration.ofMinutes(5);

  @Mixin private StoreOptions store;
  @Mixin private RecordName name;

  @Option(
      names = "--effected",
      paramLabel = "ACTION-ID",
      description = "The action was carried out, under this id of yours.")
  private @Nullable String actionId;

  @Option(
      names = "--nothing-done",
      description = "The action was not carried out, and no process is still working on it.")
  private boolean nothingDone;

  @Option(
      names = "--force",
      description =
          "Allow --nothing-done for a record that is less than five minutes old, and a --key other than the verifier's at the time.")
  private boolean force;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "The recipient's private key, to sign a confirmation." + PrivateKeys.FORMS)
  private @Nullable String key;

  @Option(
      names = "--audit",
      paramLabel = "FILE",
      description =
          "Log the resolution in a signed file. A running verifier's log has a writer: name another.")
  private @Nullable Path audit;

  @Option(
      names = "--audit-key",
      paramLabel = "KEY",
      description = "The private key that signs the log. Default: --key." + PrivateKeys.FORMS)
  private @Nullable String auditKey;

  ResolveCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    if (nothingDone == (actionId != null)) {
      throw new FormatException("give either --effected ACTION-ID or --nothing-done");
    }
    Signer signer = key == null ? null : PrivateKeys.open(key);

    try (StoreConnection open = store.openForOperator();
        AuditFile log = openLog(signer)) {
      Reservations reservations =
          log == null
              ? Reservations.in(open.store())
              : Reservations.in(open.store()).withAudit(log);
      return name.findIn(reservations, terminal)
          .map(
              record ->
                  resolve(
                      signer == null
                          ? reservations
                          : reservations.withConfirmationKey(checked(signer, record)),
                      record))
          .orElse(Exit.REFUSED);
    }
  }

  /** A resolution is final, so one under the wrong key would leave the presenter with no proof. */
  private Signer checked(Signer signer, StoredReservation record) {
    String evidence = record.reservation().evidence();
    if (!force
        && !evidence.isEmpty()
        && !signer
            .verificationKey()
            .thumbprint()
            .equals(StrictJson.object(evidence, JsonLimits.DEFAULT).get("kid"))) {
      throw new FormatException(
          "--key is not the key that the verifier had; if it has replaced that one, give --force");
    }
    return signer;
  }

  private @Nullable AuditFile openLog(@Nullable Signer signer) throws IOException {
    Signer writer = auditKey == null ? signer : PrivateKeys.open(auditKey);
    if (audit == null && auditKey == null) {
      return null;
    } else if (audit == null || audit.toString().equals("-")) {
      throw new FormatException("a resolution is logged in a file: give --audit FILE");
    } else if (writer == null) {
      throw new FormatException("--audit needs a key to sign with: give --key or --audit-key");
    }
    return AuditFile.open(audit, writer);
  }

  private int resolve(Reservations reservations, StoredReservation record) {
    Instant reservedAt = record.reservation().reservedAt();
    if (nothingDone
        && !force
        && record.needsOperator()
        && reservedAt.plus(MAY_BE_RUNNING).isAfter(Instant.now())) {
      terminal.warn(
          "it was reserved at "
              + reservedAt
              + " and may still be running; wait five minutes, or give --force");
      return Exit.REFUSED;
    }
    try {
      RecordView.print(
          actionId == null
              ? reservations.resolveAsNothingDone(record)
              : reservations.resolveAsEffected(record, actionId),
          json,
          terminal);
    } catch (SigningException e) {
      terminal.warn(e.getMessage() + "; the record is unchanged");
      return Exit.COULD_NOT_CHECK;
    } catch (IllegalStateException settled) {
      terminal.warn(Objects.toString(settled.getMessage()));
      return Exit.REFUSED;
    }
    if (key != null && record.reservation().evidence().isEmpty()) {
      terminal.warn("no confirmation was signed: the verifier that made the record had no key");
    }
    return Exit.OK;
  }
}
