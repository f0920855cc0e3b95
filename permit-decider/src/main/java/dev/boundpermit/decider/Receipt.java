package dev.boundpermit.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The record of a ratification, which is the act of putting a version of the policies in force. It
 * is a copy of that row of the ledger. Immutable.
 */
public final class Receipt {
  private final LedgerRow row;

  Receipt(LedgerRow row) {
    this.row = row;
  }

  /**
   * Reads a receipt. Its hash and signature are not checked until you call {@link
   * LedgerVerifier#verify(Receipt, PolicySet)}.
   *
   * @throws IllegalArgumentException if the text is not a receipt
   */
  public static Receipt parse(String json) {
    try {
      Fields fields = new Fields(StrictJson.object(ByteOrderMark.strip(json), JsonLimits.DEFAULT));
      var unusedForm =
          List.of(
              fields.oneOf("format", LedgerRow.FORMATS),
              fields.oneOf("kind", List.of(EnumCodes.code(LedgerRow.Kind.RATIFICATION))));
      Receipt receipt =
          new Receipt(new LedgerRow(fields.count("seq"), JsonWriter.compact(fields.members())));
      var unusedMembers =
          List.of(
              receipt.version(),
              receipt.replaces(),
              receipt.at(),
              receipt.name(),
              receipt.nameKind(),
              receipt.requestedBy(),
              receipt.killSwitch(),
              receipt.changes(),
              receipt.revoked());
      return receipt;
    } catch (FormatException e) {
      throw e.at("not a receipt");
    }
  }

  /** Returns the number of its row in the ledger. */
  public long id() {
    return row.seq();
  }

  /** Returns the version that came into force. */
  public String version() {
    return row.string("policy_version");
  }

  /** Returns the version that was in force before, unless this was the first. */
  public Optional<String> replaces() {
    return row.optional("replaces");
  }

  /** Returns when the version came into force. */
  public Instant at() {
    return row.createdAt();
  }

  /** Returns how the ratifier's name is known. */
  public Actor.Kind nameKind() {
    return ActorIdentity.recorded(row).kind();
  }

  /** Returns the admin who asked first, if the ratification needed two. */
  public Optional<String> requestedBy() {
    return row.optional("requested_by");
  }

  /** Returns the ratifier's name. Nothing proves it, unless {@link #nameKind} says so. */
  public String name() {
    return row.string("by");
  }

  /** Tells whether the kill switch was on. */
  public boolean killSwitch() {
    return row.fields().flag("kill_switch");
  }

  /** Returns what changed, in sentences. */
  public List<String> changes() {
    return row.fields().strings("changes");
  }

  /** Returns how many status-checked permits it revoked. */
  public long revoked() {
    return row.number("revoked");
  }

  /** Returns it as one line. */
  public String toJson() {
    return row.line();
  }

  @Override
  public String toString() {
    return toJson();
  }
}
