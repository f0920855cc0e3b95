package dev.boundpermit.server.studio.edit;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the fields of a rule's form into its settings. It guesses at nothing, and the loader judges
 * the rest.
 */
public record RuleSettings(Map<String, String> fields) {
  public static final int MOST_ROWS = 200;

  static final List<String> PLAIN =
      List.of(
          "action_type",
          "compensating_command",
          "no_undo",
          "cost_param",
          "present_bound",
          "bound_permit_action_type",
          "currentness");
  static final List<String> LISTS = List.of("callers", "effects");

  /** The settings that the form has, in the order in which a new rule gets them. */
  static final List<String> ALL =
      List.of(
          "action_type",
          "tier",
          "dry_run",
          "callers",
          "read_only",
          "compensating_command",
          "no_undo",
          "bounds",
          "cost",
          "cost_param",
          "caps",
          "limits",
          "approval",
          "effects",
          "present_bound",
          "bound_permit_action_type",
          "currentness",
          "confirmed_by");

  private static final Pattern AMOUNT = Pattern.compile("([0-9]+(?:\\.[0-9]+)?) *([A-Z]{3})");
  private static final Pattern ROW = Pattern.compile("(\\w+)\\.([0-9]{1,3})\\.\\w+");

  /** Returns how many rows of a setting there are, up to the last that has anything typed in it. */
  public int rows(String setting) {
    return fields.keySet().stream()
        .filter(name -> !name.endsWith(".need") && !field(name).isEmpty())
        .map(ROW::matcher)
        .filter(row -> row.matches() && row.group(1).equals(setting))
        .mapToInt(row -> Math.min(MOST_ROWS, Integer.parseInt(row.group(2)) + 1))
        .max()
        .orElse(0);
  }

  /** Returns a setting's value, or null if it is left out. */
  @Nullable Object value(String setting) {
    Object value =
        switch (setting) {
          case "tier" -> number(setting);
          case "dry_run" -> !field(setting).isEmpty();
          case "read_only" -> field(setting).isEmpty() ? "" : true;
          case "callers", "effects" -> names(setting);
          case "cost" -> parts("cost.", "at", "currency", "currency_at");
          case "caps" ->
              present(
                  "daily_rate",
                  number("caps.daily_rate"),
                  "eur_day",
                  field("caps.eur_day"),
                  "eur_month",
                  field("caps.eur_month"));
          case "bounds" -> bounds();
          case "limits" -> eachRow(setting, this::limit);
          case "approval" -> eachRow(setting, this::approval);
          case "confirmed_by" ->
              field(setting)
                  .lines()
                  .filter(line -> !line.isBlank())
                  .map(RuleSettings::publicKey)
                  .toList();
          default -> field(setting);
        };
    return isEmpty(value) ? null : value;
  }

  private static Object publicKey(String line) {
    return StrictJson.object(VerificationKey.parse(line).toJwk(), JsonLimits.DEFAULT);
  }

  private Map<String, Object> bounds() {
    List<String> required = new ArrayList<>();
    List<String> optional = new ArrayList<>();
    Map<String, Object> numeric = new LinkedHashMap<>();
    Map<String, Object> choices = new LinkedHashMap<>();
    Set<String> names = new HashSet<>();
    for (int i = 0; i < rows("bounds"); i++) {
      String row = "bounds." + i + '.';
      String name = field(row + "name");
      Map<String, Object> range = parts(row, "min", "max");
      List<String> values = names(row + "enum");
      boolean isChecked = !range.isEmpty() || !values.isEmpty();
      if (name.isEmpty() && isChecked) {
        throw new FormatException(
            "parameter " + (i + 1) + " has no name; to remove it, empty its other fields too");
      } else if (!name.isEmpty()) {
        if (!names.add(name)) {
          throw new FormatException("the parameter " + quote(name) + " is there twice");
        }
        String need = field(row + "need");
        if (need.equals("required")) {
          required.add(name);
        } else if (need.equals("optional") || !isChecked) {
          optional.add(name);
        }
        numeric.putAll(present(name, range));
        choices.putAll(present(name, values));
      }
    }
    return present(
        "required",
        required,
        "optional",
        optional,
        "numeric",
        numeric,
        "enum",
        choices,
        "strict_params",
        field("bounds.others").isEmpty() ? "" : false);
  }

  private Map<String, Object> limit(String row) {
    return present(
        "name",
        field(row + "name"),
        "per",
        names(row + "per"),
        "window",
        field(row + "window"),
        "calls",
        number(row + "calls"),
        "amount",
        amounts(row + "amount"));
  }

  private Map<String, Object> approval(String row) {
    List<Object> conditions = new ArrayList<>();
    if (!field(row + "above").isEmpty()) {
      conditions.add(Map.of("cost_above", amounts(row + "above")));
    }
    if (!field(row + "when").isEmpty()) {
      conditions.addAll(TypedYaml.list(field(row + "when")));
    }
    return present(
        "when",
        conditions.size() == 1 ? conditions.get(0) : conditions,
        "count",
        number(row + "count"),
        "from",
        field(row + "from"),
        "expires",
        field(row + "expires"));
  }

  /** A comma separates amounts, so "1,000 USD" is refused, and never read as a smaller one. */
  private Map<String, Object> amounts(String name) {
    Map<String, Object> amounts = new LinkedHashMap<>();
    for (String text : names(name)) {
      Matcher amount = AMOUNT.matcher(text);
      if (!amount.matches() || amounts.put(amount.group(2), amount.group(1)) != null) {
        throw new FormatException(
            quote(field(name))
                + " is not one amount for each currency, such as 10000.50 USD, 1500000 JPY; write each code in capitals, and no separator of thousands");
      }
    }
    return amounts;
  }

  private List<Map<String, Object>> eachRow(
      String setting, Function<String, Map<String, Object>> read) {
    return IntStream.range(0, rows(setting))
        .mapToObj(i -> read.apply(setting + '.' + i + '.'))
        .filter(row -> !row.isEmpty())
        .toList();
  }

  private Map<String, Object> parts(String prefix, String... names) {
    return present(
        Stream.of(names).flatMap(name -> Stream.of(name, field(prefix + name))).toArray());
  }

  private List<String> names(String name) {
    return Stream.of(field(name).split(",", -1))
        .map(String::strip)
        .filter(part -> !part.isEmpty())
        .toList();
  }

  private Object number(String name) {
    return field(name).matches("[0-9]{1,18}") ? new BigInteger(field(name)) : field(name);
  }

  private String field(String name) {
    return fields.getOrDefault(name, "").strip();
  }

  private static Map<String, Object> present(Object... namesAndValues) {
    Map<String, Object> members = PolicyData.object(JsonValues.members(namesAndValues));
    members.values().removeIf(RuleSettings::isEmpty);
    return members;
  }

  private static boolean isEmpty(Object value) {
    return value.equals("") || value.equals(List.of()) || value.equals(Map.of());
  }
}
