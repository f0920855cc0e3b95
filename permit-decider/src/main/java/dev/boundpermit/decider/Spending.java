package dev.boundpermit.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.decider.internal.policy.Amounts;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What has been settled or is held under each cap. */
interface Spending {
  /** An amount under one counter. */
  record Hold(String name, String period, BigDecimal amount, boolean isMoney) {
    /**
     * A verifier adds up rows that anyone may have written, and an exponent could take it hours.
     */
    private static final Pattern PLAIN_AMOUNT = Pattern.compile("[0-9]{1,300}(?:\\.[0-9]{1,300})?");

    static List<Hold> of(Row row, String member) {
      return row.objects(member).stream()
          .map(
              hold ->
                  new Hold(
                      hold.string("name"),
                      hold.string("period"),
                      amount(hold, hold.has("eur") ? "eur" : "calls"),
                      hold.has("eur")))
          .toList();
    }

    private static BigDecimal amount(Fields hold, String name) {
      if (!PLAIN_AMOUNT.matcher(hold.string(name)).matches()) {
        throw hold.wrong(name, "a decimal with no sign or exponent");
      }
      return new BigDecimal(hold.string(name));
    }

    Map<String, Object> json() {
      return Map.of(
          "name", name, "period", period, isMoney ? "eur" : "calls", Amounts.text(amount));
    }
  }

  BigDecimal total(String name, String period) throws SQLException;

  void set(String name, String period, BigDecimal total) throws SQLException;

  /** Returns the name of every counter. */
  List<String> names() throws SQLException;

  default void reserve(List<Hold> holds) throws SQLException {
    for (Hold hold : holds) {
      set(hold.name(), hold.period(), total(hold.name(), hold.period()).add(hold.amount()));
    }
  }

  /** Gives money back to the day and the month that it was taken from. A call stays counted. */
  default void release(List<Hold> holds) throws SQLException {
    for (Hold hold : holds) {
      if (hold.isMoney()) {
        set(hold.name(), hold.period(), total(hold.name(), hold.period()).subtract(hold.amount()));
      }
    }
  }
}
