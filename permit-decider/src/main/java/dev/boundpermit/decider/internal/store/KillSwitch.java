package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Sets the switch that denies every action, on all nodes. */
public final class KillSwitch {
  static final ActorIdentity THE_DECIDER = ActorIdentity.named("the decider");

  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private KillSwitch() {}

  /** Turns it on because the decider no longer knows what was spent, and logs why. */
  static void setAfterFault(DeciderTransaction transaction, String cause) throws SQLException {
    LOG.log(
        System.Logger.Level.ERROR, cause + "; the kill switch is on until an admin turns it off");
    set(transaction, true, THE_DECIDER, cause);
  }

  /** Returns how many permits were revoked. */
  @CanIgnoreReturnValue
  public static int set(
      DeciderTransaction transaction, boolean on, ActorIdentity by, @Nullable String detail)
      throws SQLException {
    int revoked = on ? new RevocationTable(transaction).revokeAll() : 0;
    transaction.append(
        LedgerRow.Kind.KILL_SWITCH,
        by.with(JsonValues.members("engaged", on, "revoked", revoked, "detail", detail)));
    transaction.change("UPDATE boundpermit_decider SET kill_switch = ?", on ? 1 : 0);
    transaction.killSwitchChanged(on);
    return revoked;
  }
}
