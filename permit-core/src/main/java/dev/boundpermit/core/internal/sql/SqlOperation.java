package dev.boundpermit.core.internal.sql;

import java.sql.SQLException;

/**
 * What is done inside a transaction. It may be rolled back and run again, and on another thread, so
 * it changes nothing but the database.
 */
public interface SqlOperation<T> {
  T run(Sql sql) throws SQLException;
}
