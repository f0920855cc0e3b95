package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.internal.policy.Money;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes rows for a spreadsheet, in which no cell is a formula. */
public final class CsvRows {
  /** The byte order mark makes Excel read UTF-8. */
  public static final String HEADER =
      "\uFEFFrow,time_utc,kind,about_row,caller,action_type,result,reason,detail,by,cost,currency,params,rationale,comment,request_id,permit_id,policy_version,hash,selection\r";

  /**
   * Where a formula could start. A spreadsheet that expects semicolons splits a cell at each one,
   * in spite of the quotes.
   */
  private static final Pattern FORMULA =
      Pattern.compile("(^|;)(?=[\\s\\p{Z}\"]{0,64}+[-+=@\uFF1D\uFF0B\uFF0D\uFF20\\s\\p{Z}\"])");

  /**
   * Excel's cells take 32,767 characters, and it may read what is beyond as more cells. Quotes and
   * apostrophes can make a text twice as long.
   */
  private static final int LONGEST_TEXT = 16_000;

  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|.)");

  private CsvRows() {}

  /**
   * Returns a line, without its last line feed.
   *
   * @param decision what the row is about, or null if it is about no decision
   * @param cost null unless the row is a decision with a known cost, or its release
   */
  public static String line(
      LedgerRow row, @Nullable LedgerRow decision, @Nullable Money cost, RowFilter filter) {
    return Stream.of(
                Long.toString(row.seq()),
                row.createdAt().toString().replace('T', ' ').replaceFirst("(\\.\\d+)?Z", ""),
                row.string("kind"),
                row.has("parent_id") ? Long.toString(row.number("parent_id")) : "",
                decision == null ? "" : decision.caller(),
                decision == null ? "" : decision.string("action_type"),
                row.is(LedgerRow.Kind.EXEC_INTENT)
                    ? Decision.Kind.PERMITTED.code()
                    : row.is(LedgerRow.Kind.RESERVATION_RELEASED)
                        ? "released"
                        : text(row, "outcome", "answer", "decision", "event"),
                text(row, "reason_code"),
                text(row, "detail", "name"),
                text(row, "by"),
                cost == null ? "" : cost.amount().toPlainString(),
                cost == null ? "" : cost.currency(),
                withLettersShown(text(row, "params_json")),
                text(row, "rationale"),
                text(row, "comment", "error"),
                text(row, "request_id"),
                text(row, "permit_id"),
                text(row, "policy_version"),
                row.string("hash"),
                filter.equals(RowFilter.ALL) ? "all rows" : JsonWriter.compact(filter.json()))
            .map(CsvRows::cell)
            .collect(Collectors.joining(","))
        + '\r';
  }

  private static String text(LedgerRow row, String... firstOf) {
    return Stream.of(firstOf).flatMap(name -> row.optional(name).stream()).findFirst().orElse("");
  }

  /** The ledger's JSON is ASCII, in which a search for a name with an accent would find nothing. */
  private static String withLettersShown(String json) {
    return ESCAPE
        .matcher(json)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group(1) == null || escape.group(1).compareTo("0080") < 0
                        ? escape.group()
                        : String.valueOf((char) HexFormat.fromHexDigits(escape.group(1)))));
  }

  static String cell(String value) {
    String shown = Text.readable(value);
    String kept =
        shown.length() > LONGEST_TEXT ? shown.substring(0, LONGEST_TEXT) + "... (cut)" : shown;
    String text = FORMULA.matcher(kept).replaceAll("$1'");
    return text.matches("[\\w.:-]*") ? text : '"' + text.replace("\"", "\"\"") + '"';
  }
}
