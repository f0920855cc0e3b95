package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Sets the switch that denies every action, on all nodes. */
public final class KillSwitch {
  private KillSwitch() {}

  /** Returns how many permits were revoked. */
  @CanIgnoreReturnValue
  public static int set(
      DeciderTransaction transaction, boolean on, String by, @Nullable String detail)
      throws SQLException {
    int revoked = on ? new RevocationTable(transaction).revokeAll() : 0;
    transaction.append(
        LedgerRow.Kind.KILL_SWITCH,
        JsonValues.members("engaged", on, "by", by, "revoked", revoked, "detail", detail));
    transaction.change("UPDATE boundpermit_decider SET kill_switch = ?", on ? 1 : 0);
    transaction.killSwitchChanged(on);
    return revoked;
  }
}
