package dev.boundpermit.issuer;

import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.internal.sql.Schemas;
import dev.boundpermit.core.internal.sql.Sql;
import java.net.URI;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A status registry's SQL, within one transaction. */
record StatusTables(Sql sql) {
  static final int LIST_SIZE = 1 << 17;

  private static final int VERSION = 1;
  private static final int BITS = 2;
  private static final int LIST_BYTES = LIST_SIZE * BITS / Byte.SIZE;

  record Head(URI base, String name, long nextNumber) {}

  /** Makes the tables if there are none and a base is given. */
  Head prepare(@Nullable URI base) throws SQLException {
    if (!sql.query(
        "SELECT 1 FROM sqlite_master WHERE name = 'boundpermit_status_registry'",
        ResultSet::next)) {
      if (base == null) {
        throw new SQLException("this is not a status registry");
      }
      Schemas.create(sql.connection(), StatusTables.class.getResourceAsStream("status-1.sql"));
      sql.update(
          "INSERT INTO boundpermit_status_registry VALUES (?, ?, lower(hex(randomblob(8))), 0)",
          VERSION,
          base.toString());
    }
    Head head = head();
    if (base != null && !base.equals(head.base())) {
      throw new SQLException(
          "its lists are published under "
              + head.base()
              + "; for "
              + base
              + ", make another registry");
    }
    return head;
  }

  Head head() throws SQLException {
    return sql.query(
        "SELECT * FROM boundpermit_status_registry",
        row -> {
          if (!row.next() || row.getInt("format_version") != VERSION) {
            throw new SQLException(
                "the status registry is not of format version "
                    + VERSION
                    + "; was it written by a later release?");
          }
          return new Head(
              URI.create(row.getString("base_uri")),
              row.getString("name"),
              row.getLong("next_number"));
        });
  }

  long add(
      String id,
      @Nullable Object policyVersion,
      @Nullable Object mandateId,
      long expiresAt,
      long forgetBefore)
      throws SQLException {
    long number = head().nextNumber();
    sql.update("UPDATE boundpermit_status_registry SET next_number = ?", number + 1);
    sql.update(
        "DELETE FROM boundpermit_status_permit WHERE number IN (SELECT number FROM boundpermit_status_permit WHERE expires_at < ? LIMIT 8)",
        forgetBefore);
    sql.update(
        "INSERT INTO boundpermit_status_permit VALUES (?, ?, ?, ?, ?)",
        number,
        id,
        policyVersion,
        mandateId,
        expiresAt);
    return number;
  }

  /** The condition is this class's own SQL; what users give goes in the values. */
  long revoke(int status, String condition, Object... values) throws SQLException {
    var unusedVersionCheck = head();
    Map<Long, byte[]> changed = new HashMap<>();
    long total =
        sql.query(
            "SELECT number FROM boundpermit_status_permit WHERE " + condition,
            rows -> {
              long found = 0;
              for (; rows.next(); found++) {
                long list = rows.getLong(1) / LIST_SIZE;
                byte[] entries = changed.get(list);
                if (entries == null) {
                  entries = entries(list);
                  changed.put(list, entries);
                }
                new StatusList(BITS, entries).mark((int) (rows.getLong(1) % LIST_SIZE), status);
              }
              return found;
            },
            values);
    for (Map.Entry<Long, byte[]> list : changed.entrySet()) {
      sql.update(
          "REPLACE INTO boundpermit_status_list VALUES (?, ?)", list.getKey(), list.getValue());
    }
    return total;
  }

  Optional<StatusList> published(long list) throws SQLException {
    return list * LIST_SIZE < head().nextNumber()
        ? Optional.of(new StatusList(BITS, entries(list)))
        : Optional.empty();
  }

  private byte[] entries(long list) throws SQLException {
    return sql.first(
            "SELECT entries FROM boundpermit_status_list WHERE list = ?",
            row -> row.getBytes(1),
            list)
        .orElseGet(() -> new byte[LIST_BYTES]);
  }
}
