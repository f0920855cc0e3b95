package dev.boundpermit.verifier.store;

import dev.boundpermit.verifier.internal.store.DurableRecords;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** What differs between the databases of {@link JdbcConsumeStore}. */
interface ConsumeDatabase extends DurableRecords {
  /** Statements to run against the table. */
  interface TableOperation<T> {
    T run(ReservationTable table) throws SQLException;
  }

  /** Tells whether opening the store created it. */
  boolean wasCreated();

  /** Does what {@link ConsumeStore#resolve} says, and keeps the record at least this long. */
  default boolean resolve(String key, Completion completion, long keepUntil) {
    return run(table -> table.resolve(key, completion, keepUntil));
  }

  /** Does what {@link ConsumeStore#unsettled} says. */
  default List<StoredReservation> unsettled(String afterKey, int most) {
    return run(table -> table.unsettled(afterKey, most));
  }

  @Override
  default long unprotectedThrough() {
    return run(ReservationTable::unprotectedThrough);
  }

  @Override
  default void setUnprotectedThrough(long second) {
    var unused = run(table -> table.setUnprotectedThrough(second));
  }

  /** Runs one statement durably. */
  <T> T run(TableOperation<T> work);

  void completeIn(Connection transaction, String key, Completion completion);

  void close();
}
