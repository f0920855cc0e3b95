package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Sets the switch that denies every action, on all nodes. */
final class KillSwitch {
  private KillSwitch() {}

  /** Returns how many permits were revoked. */
  @CanIgnoreReturnValue
  static int set(Book book, boolean on, String by, @Nullable String detail) throws SQLException {
    int revoked = on ? new Revocations(book).revokeAll() : 0;
    book.append(
        Row.Kind.KILL_SWITCH,
        JsonValues.members("engaged", on, "by", by, "revoked", revoked, "detail", detail));
    book.change("UPDATE boundpermit_decider SET kill_switch = ?", on ? 1 : 0);
    book.killSwitch = on;
    return revoked;
  }
}
