package dev.boundpermit.verifier.internal.store;

import dev.boundpermit.core.internal.jws.PermitFormat;
import java.time.Clock;
import java.time.Duration;

/**
 * The settings that the builders of the JDBC and Redis stores share, with their defaults. Those
 * builders document them.
 */
public final class DurableStoreSettings {
  private Duration retention = Duration.ofDays(1);
  public Duration timeout = Duration.ofSeconds(5);
  public Clock clock = Clock.systemUTC();
  public boolean assumeFirstStart;
  public boolean forOperator;

  public void retention(Duration retention) {
    this.retention =
        PermitFormat.wholeSeconds("the retention", retention, 0, Duration.ofDays(36_500));
  }

  /**
   * Returns a store over these records, with its background maintenance running unless it is for an
   * operator.
   *
   * @param wasCreated whether opening the records created them
   */
  public DurableStore open(DurableRecords records, boolean wasCreated) {
    DurableStore store =
        new DurableStore(records, retention, timeout, clock, assumeFirstStart && wasCreated);
    if (!forOperator) {
      store.startMaintenance();
    }
    return store;
  }
}
