package dev.boundpermit.verifier.store;

import dev.boundpermit.verifier.internal.store.DurableRecords;
import java.sql.Connection;
import java.sql.SQLException;

/** What differs between the databases of {@link JdbcConsumeStore}. */
interface ConsumeDatabase extends DurableRecords {
  /** Statements to run against the table. */
  interface TableOperation<T> {
    T run(ReservationTable table) throws SQLException;
  }

  /** Tells whether opening the store created it. */
  boolean wasCreated();

  /** Does what {@link ConsumeStore#complete} says. */
  boolean complete(String key, Completion completion);

  /** Runs one statement durably. */
  <T> T run(TableOperation<T> work);

  void completeIn(Connection transaction, String key, Completion completion);

  void close();
}
