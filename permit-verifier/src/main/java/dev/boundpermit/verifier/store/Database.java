package dev.boundpermit.verifier.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;

/** What differs between the databases of {@link JdbcConsumeStore}. */
interface Database {
  /** What is done with the table. */
  interface Work<T> {
    T run(ReservationTable table) throws SQLException;
  }

  /** Does what {@link ConsumeStore#reserve} says. */
  ReserveResult reserve(Reservation reservation, long keepUntil);

  /** Does what {@link ConsumeStore#complete} says. */
  default boolean complete(String key, Completion completion) {
    return run(table -> table.complete(key, completion));
  }

  /** Removes at most this many records that are due, and returns how many it did. */
  int purge(Instant now, int most);

  /** Runs one statement durably. */
  <T> T run(Work<T> work);

  void completeIn(Connection transaction, String key, Completion completion);

  void close();
}
