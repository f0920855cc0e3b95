package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import dev.boundpermit.decider.internal.ledger.ZoneChange;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;

/** Changes the time zone in which days and months are counted, for every node. */
public final class ZoneSetting {
  private ZoneSetting() {}

  @CanIgnoreReturnValue
  public static LedgerRow set(DeciderTransaction transaction, ZoneId zone, ActorIdentity by)
      throws SQLException {
    LedgerRow row =
        transaction.append(
            LedgerRow.Kind.ZONE,
            by.with(
                JsonValues.members("zone", zone.getId(), "replaces", transaction.zone().getId())));
    transaction.change("UPDATE boundpermit_decider SET zone = ?", zone.getId());
    ZoneChange.recorded(row, transaction.zone()).carry(new CounterTable(transaction));
    return row;
  }

  /**
   * Returns what some intents reserved, under the days and months to which later changes of zone
   * have moved it.
   */
  public static List<ReservedAmount> reservedNow(
      DeciderTransaction transaction, List<LedgerRow> intents) throws SQLException {
    List<LedgerRow> changes =
        transaction.rowsAfter(
            intents.stream().mapToLong(LedgerRow::seq).min().orElse(Long.MAX_VALUE),
            LedgerRow.Kind.ZONE);
    return intents.stream().flatMap(intent -> moved(intent, changes).stream()).toList();
  }

  private static List<ReservedAmount> moved(LedgerRow intent, List<LedgerRow> changes) {
    List<ReservedAmount> reserved = ReservedAmount.of(intent, "held");
    for (LedgerRow row : changes) {
      if (row.seq() > intent.seq() && !row.isFirstFormat()) {
        reserved = ZoneChange.recorded(row, ZoneId.of(row.string("replaces"))).moved(reserved);
      }
    }
    return reserved;
  }
}
