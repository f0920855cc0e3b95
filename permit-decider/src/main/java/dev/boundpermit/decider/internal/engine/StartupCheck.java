package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.PolicyVersionTable;
import dev.boundpermit.decider.internal.store.ZoneSetting;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * Compares the settings that a decider is opened with against its database. A new database takes
 * them on. An existing one must already have them.
 *
 * @param decides whether the database must end up with policies that can decide
 * @param policies null if none were given
 * @param zone null if none was given
 */
public record StartupCheck(boolean decides, @Nullable Rules policies, @Nullable ZoneId zone) {
  private static final ActorIdentity FIRST_START = ActorIdentity.named("the first start");

  /** Applies or checks the settings, and returns whether the database is new. */
  public boolean run(DeciderTransaction transaction) throws SQLException {
    transaction.requireKey();
    if (decides) {
      var unusedCheck = new PolicyVersionTable(transaction).usable();
    }
    if (decides && policies == null && transaction.version() == null) {
      throw DeciderFailure.notFound("the database has no policies yet");
    }
    if (policies != null && transaction.version() == null) {
      new PolicyVersionTable(transaction).ratify(policies, FIRST_START);
    } else if (policies != null && !policies.version().equals(transaction.version())) {
      throw new DeciderFailure(
          DeciderException.Kind.NOT_RATIFIED,
          "these policies are version "
              + policies.version()
              + ", and the one in force is "
              + transaction.version()
              + "; only a ratification changes it",
          null);
    }
    if (zone != null && !zone.equals(transaction.zone())) {
      if (transaction.version() != null) {
        throw DeciderFailure.conflict(
            "the database's zone is "
                + (transaction.zone().equals(ZoneOffset.UTC) ? "UTC" : transaction.zone())
                + "; to change it, run permit decider zone, or call setZone");
      }
      ZoneSetting.set(transaction, zone, FIRST_START);
    }
    return transaction.version() == null;
  }
}
