package dev.boundpermit.decider;

import java.sql.SQLException;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The ledger as it was at one moment, read a little at a time so that no writer waits. */
final class Pages {
  private static final int MOST_ROWS = 1000;
  private static final int MOST_BYTES = 1024 * 1024;

  private final Books books;
  private final long last;

  Pages(Books books) {
    this(books, books.read(Book::head).count());
  }

  /** Ends with the row that has this number. */
  Pages(Books books, long last) {
    this.books = books;
    this.last = last;
  }

  /** Returns the rows of one kind, or of all. */
  Iterable<Row> rows(Row.@Nullable Kind kind) {
    String pattern = kind == null ? "%" : Inputs.code(kind);
    return () ->
        new Iterator<>() {
          private Iterator<Row> page = Collections.emptyIterator();
          private long read;

          @Override
          public boolean hasNext() {
            while (!page.hasNext() && read < last) {
              long from = read;
              read = books.read(book -> endOfPage(book, from));
              page =
                  books
                      .read(
                          book ->
                              book.sql.list(
                                  "SELECT seq, line FROM boundpermit_ledger WHERE seq > ? AND seq <= ? AND kind LIKE ? ORDER BY seq",
                                  row -> new Row(row.getLong(1), row.getString(2)),
                                  from,
                                  read,
                                  pattern))
                      .iterator();
            }
            return page.hasNext();
          }

          @Override
          public Row next() {
            var unusedFill = hasNext();
            return page.next();
          }
        };
  }

  private long endOfPage(Book book, long from) throws SQLException {
    return book.sql.query(
        "SELECT seq, bytes FROM boundpermit_ledger WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?",
        rows -> {
          long end = last;
          for (long bytes = 0; bytes < MOST_BYTES && rows.next(); bytes += rows.getInt(2)) {
            end = rows.getLong(1);
          }
          return end;
        },
        from,
        last,
        MOST_ROWS);
  }
}
