package dev.boundpermit.server.studio.pages;

import dev.boundpermit.server.studio.edit.RuleSettings;
import dev.boundpermit.server.studio.web.Field;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The controls of a rule's form, in sections.
 *
 * @param errors by setting
 * @param grown the setting that was asked for one more empty row
 */
record RuleForm(Map<String, String> values, Map<String, String> errors, String grown) {
  /**
   * @param setting the one whose rows can be added to, or empty
   */
  record Section(
      String title,
      String hint,
      String error,
      List<Field> fields,
      List<Row> rows,
      String setting,
      String noun) {}

  record Row(String title, List<Field> fields) {}

  List<Section> sections() {
    return List.of(
        section(
            "The action",
            "",
            "",
            text(
                "action_type",
                "Action type",
                "The name under which agents ask, such as payments.refund."),
            Field.select(
                    "tier",
                    "Tier",
                    values,
                    Field.choices(
                        "3",
                        "3: a person approves",
                        "2",
                        "2: within budgets",
                        "1",
                        "1: automatic",
                        "0",
                        "0: only recorded"))
                .errors(errors),
            text(
                "callers",
                "Who may ask",
                "Agents or groups, with commas. Leave it empty for anyone."),
            text("effects", "Effects", "With commas. Their own limits are in the editor."),
            tick("dry_run", "Dry run: decide, but permit nothing")),
        section(
            "Undoing it",
            "An automatic action needs one of these.",
            "",
            text("compensating_command", "The action type that undoes it", ""),
            text("no_undo", "Or why nothing can", ""),
            tick("read_only", "Or: it changes nothing")),
        rows(
            "Parameters",
            "A request with any other is denied. Write a nested one as /amount/value. To remove one, empty its fields.",
            "bounds",
            "parameter",
            this::parameter,
            tick("bounds.others", "Let other parameters through too")),
        section(
            "Cost",
            "Where the amount is, for budgets and thresholds.",
            "cost",
            text("cost.at", "The parameter with the amount", ""),
            text("cost.currency", "Its currency", "Such as EUR."),
            text("cost.currency_at", "Or the parameter with the currency", ""),
            text("cost_param", "Or only a parameter in euros", "")),
        rows(
            "Limits",
            "Each is a budget of money or of calls. To remove one, empty its fields.",
            "limits",
            "limit",
            this::limit),
        section(
            "Caps",
            "Simpler budgets, which all agents share.",
            "caps",
            text("caps.daily_rate", "Calls a day", ""),
            text("caps.eur_day", "Euros a day", ""),
            text("caps.eur_month", "Euros a month", "")),
        rows(
            "Approval",
            "When people must approve. One with no condition holds every time. To remove one, empty its fields.",
            "approval",
            "threshold",
            this::threshold),
        section(
            "Permit",
            "For an action that another API carries out.",
            "",
            text("present_bound", "The recipient's name", "Such as https://payments.example."),
            text("bound_permit_action_type", "The permit's type", "Such as payments.refund/1."),
            Field.select(
                    "currentness",
                    "Revocation",
                    values,
                    Field.choices("", "Valid until it expires", "status-checked", "Can be revoked"))
                .errors(errors),
            Field.of("textarea", "confirmed_by", "The recipient's public keys", values)
                .hint("One JWK on each line.")
                .errors(errors)));
  }

  private List<Field> parameter(String row) {
    return List.of(
        text(row + "name", "Name", ""),
        Field.select(
            row + "need",
            "Presence",
            values,
            Field.choices(
                "required", "Required", "optional", "Optional", "checked", "As its bounds say")),
        text(row + "min", "At least", ""),
        text(row + "max", "At most", ""),
        text(row + "enum", "One of", "With commas."));
  }

  private List<Field> limit(String row) {
    return List.of(
        text(row + "name", "Name", ""),
        text(row + "amount", "Amount", "Such as 5000 EUR, 6000 USD."),
        text(row + "calls", "Or calls", ""),
        text(row + "window", "Window", "day, month, 10m or 30d."),
        text(row + "per", "For each", "caller, or parameters."));
  }

  private List<Field> threshold(String row) {
    return List.of(
        text(row + "above", "Cost above", "Such as 200 EUR."),
        text(row + "count", "Approvers", "1 if it is empty."),
        text(row + "from", "From the group", ""),
        text(row + "expires", "Within", "1h if it is empty."),
        text(row + "when", "And only when", "{at: country, none_of: [US]}"));
  }

  private Section section(String title, String hint, String setting, Field... fields) {
    return new Section(
        title,
        hint,
        setting.isEmpty() ? "" : errors.getOrDefault(setting, ""),
        List.of(fields),
        List.of(),
        "",
        "");
  }

  private Section rows(
      String title,
      String hint,
      String setting,
      String noun,
      Function<String, List<Field>> row,
      Field... fields) {
    long sent =
        values.keySet().stream()
            .filter(name -> name.matches(setting + "\\.[0-9]+\\.(name|count)"))
            .count();
    long count =
        Math.max(
            new RuleSettings(values).rows(setting) + 1, sent + (grown.equals(setting) ? 1 : 0));
    List<Row> rows =
        IntStream.range(0, (int) Math.min(count, RuleSettings.MOST_ROWS))
            .mapToObj(
                i ->
                    new Row(
                        Character.toUpperCase(noun.charAt(0)) + noun.substring(1) + ' ' + (i + 1),
                        row.apply(setting + '.' + i + '.')))
            .toList();
    return new Section(
        title, hint, errors.getOrDefault(setting, ""), List.of(fields), rows, setting, noun);
  }

  private Field text(String name, String label, String hint) {
    return Field.text(name, label, values).hint(hint).errors(errors);
  }

  private Field tick(String name, String label) {
    return Field.of("checkbox", name, label, values).errors(errors);
  }
}
