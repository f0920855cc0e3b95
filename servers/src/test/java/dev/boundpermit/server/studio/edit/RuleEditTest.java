package dev.boundpermit.server.studio.edit;

import static dev.boundpermit.server.studio.edit.SampleFile.commentsOf;
import static dev.boundpermit.server.studio.edit.SampleFile.dataOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.decider.PolicySet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.NotBlank;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RuleEditTest {
  private static final String ONE = "policies:\n  - action_type: pay\n    tier: 3\n";

  /** What is typed into some fields, and the value that their setting must then have. */
  record Change(String setting, Map<String, String> typed, String json) {}

  @Provide
  Arbitrary<Change> changes() {
    return Arbitraries.of(
        new Change("callers", Map.of("callers", "no, 007"), "[\"007\",\"no\"]"),
        new Change("callers", Map.of("callers", ""), "null"),
        new Change("dry_run", Map.of("dry_run", "on"), "true"),
        new Change("tier", Map.of("tier", "3"), "3"),
        new Change("caps", Map.of("caps.daily_rate", "7"), "\"daily_rate\":\"7\""),
        new Change(
            "bounds",
            Map.of("bounds.9.name", "on", "bounds.9.max", "5.50"),
            "\"on\":{\"max\":\"5.5\"}"),
        new Change(
            "bounds",
            Map.of("bounds.8.name", "/a b", "bounds.8.enum", "#x, y: z"),
            "[\"#x\",\"y: z\"]"),
        new Change(
            "limits",
            Map.of("limits.5.name", "few", "limits.5.calls", "2", "limits.5.window", "10m"),
            "\"name\":\"few\""),
        new Change("approval", Map.of("approval.5.count", "3"), "\"count\":3"));
  }

  /** Returns a rule's form as a browser sends it, which drops line breaks from an input. */
  private static Map<String, String> form(String yaml, String type) {
    Map<String, String> fields = new HashMap<>(RuleFields.of(dataOf(yaml).rule(type)));
    fields.replaceAll(
        (name, value) -> name.equals("confirmed_by") ? value : value.replaceAll("[\r\n]", ""));
    fields.keySet().removeIf(name -> name.matches("\\w+\\.[2-9][0-9]{2}\\.\\w+"));
    return fields;
  }

  private static RuleEdit send(String yaml, String type, Map<String, String> typed) {
    Map<String, String> fields = form(yaml, type);
    fields.putAll(typed);
    return RuleEdit.change(yaml, type, dataOf(yaml).rule(type), fields, Set.of());
  }

  @ParameterizedTest
  @EnumSource
  void anUnchangedFormChangesNothing(SampleFile file) {
    for (String type : file.policies().actionTypes()) {
      RuleEdit edit = send(file.yaml, type, Map.of());

      assertThat(edit.errors()).isEmpty();
      assertThat(edit.yaml()).isEqualTo(file.yaml);
    }
  }

  @Test
  void aCommentStaysBesideWhatItIsAbout() {
    String yaml =
        ONE
            + """
                  bounds:
                    required: [payee, amount]
                    numeric:
                      amount: {max: 20000}  # the board
                  cost: {at: amount, currency: EUR}
                  limits:
                    - name: day  # per bot
                      window: day
                      amount: {EUR: 5000}
                  approval:
                    - when: {cost_above: {EUR: 200}}
                    - {when: {cost_above: {EUR: 900}}, count: 2}  # quorum
              """;
    Map<String, String> typed =
        Map.of(
            "bounds.0.max",
            "30000",
            "limits.0.amount",
            "6000 EUR",
            "approval.0.above",
            "",
            "approval.0.count",
            "",
            "approval.0.expires",
            "");

    assertThat(send(yaml, "pay", typed).yaml())
        .isEqualTo(
            yaml.replace("20000", "'30000'")
                .replace("5000", "'6000'")
                .replace("      - when: {cost_above: {EUR: 200}}\n", ""));
    assertThat(
            send(yaml, "pay", Map.of("limits.0.amount", "8.000 EUR"))
                .errors()
                .get("limits.0.amount"))
        .contains("Write 8000");
  }

  @Property(seed = "19", tries = 120)
  void eachChangeAltersOnlyItsSettingAndKeepsEveryComment(
      @ForAll SampleFile file,
      @ForAll @IntRange(max = 9) int which,
      @ForAll @Size(min = 1, max = 3) List<@From("changes") Change> changes) {
    String type = file.policies().actionTypes().get(which % file.policies().actionTypes().size());
    String yaml = file.yaml;
    for (Change change : changes.stream().distinct().toList()) {
      RuleEdit edit = send(yaml, type, change.typed());
      PolicyData expected = dataOf(yaml);

      assertThat(edit.errors()).isEmpty();
      PolicyData found = dataOf(edit.yaml());
      assertThat(JsonWriter.compact(found.rule(type).remove(change.setting())))
          .contains(change.json());
      expected.rule(type).remove(change.setting());
      assertThat(found).isEqualTo(expected);
      assertThat(commentsOf(edit.yaml()))
          .containsExactlyInAnyOrderElementsOf(commentsOf(file.yaml));
      yaml = edit.yaml();
    }
  }

  @Property(seed = "19", tries = 150)
  void typedTextStaysText(
      @ForAll SampleFile file,
      @ForAll
          @Chars({
            'a', '1', ' ', '#', ':', '"', '\'', '\\', '{', ']', '*', '&', '!', '-', '?', '%', '|',
            '~', 'é'
          })
          @StringLength(min = 1, max = 6)
          @NotBlank
          String text) {
    RuleEdit edit =
        RuleEdit.add(
            file.yaml,
            Map.of("action_type", "new", "tier", "3", "bounds.0.name", "x", "bounds.0.enum", text));

    assertThat(edit.errors()).isEmpty();
    PolicyData found = dataOf(edit.yaml());
    assertThat(RuleFields.of(found.rules().remove("new")))
        .containsEntry("bounds.0.enum", text.strip());
    assertThat(found).isEqualTo(PolicyData.of(file.policies()));
    assertThat(commentsOf(edit.yaml())).isEqualTo(commentsOf(file.yaml));
    assertThat(PolicySet.parse(PolicyData.yamlOf(PolicySet.parse(edit.yaml()))))
        .isEqualTo(PolicySet.parse(edit.yaml()));
  }

  @ParameterizedTest
  @EnumSource
  void theYamlOfAVersionHasThatVersion(SampleFile file) {
    String yaml = PolicyData.yamlOf(file.policies());

    assertThat(yaml).startsWith("policies:\n  - action_type:");
    assertThat(PolicySet.parse(yaml)).isEqualTo(file.policies());
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCK", "FLOW", "JSON"})
  void rulesAreRemovedOneByOneAndAddedAgain(SampleFile file) {
    for (List<String> order : List.of(List.of("pay", "look"), List.of("look", "pay"))) {
      PolicyText text = new PolicyText(file.yaml);
      PolicyData expected = PolicyData.of(file.policies());
      for (String type : order) {
        text = text.withoutRule(type);
        expected.rules().remove(type);
        assertThat(dataOf(text.text())).isEqualTo(expected);
      }
      for (String type : order) {
        text = text.withRule(PolicyData.of(file.policies()).rule(type));
      }
      assertThat(PolicySet.parse(text.text())).isEqualTo(file.policies());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"\r", "\205", "\u2028"})
  void aRareLineBreakNeverTakesAnotherRuleAlong(String lineBreak) {
    String yaml =
        ONE + "  - {action_type: b, tier: 3}" + lineBreak + "  - {action_type: c, tier: 3}\n";

    assertThat(PolicySet.parse(yaml).actionTypes()).containsExactly("b", "c", "pay");
    assertThatThrownBy(() -> new PolicyText(yaml).withoutRule("b"))
        .hasMessageContaining("in the editor");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"a\\nb\"", "\"a, b\"", "\" a\""})
  void aValueThatAFieldCannotHoldIsNeverChanged(String value) {
    String yaml = ONE + "    bounds: {enum: {x: [" + value + "]}}\n";

    assertThat(send(yaml, "pay", Map.of()).yaml()).isEqualTo(yaml);
    assertThat(send(yaml, "pay", Map.of("bounds.1.name", "y")).errors().get("bounds"))
        .contains("in the editor");
  }

  @Test
  void aTextOfSeveralLinesCanBeReplaced() {
    RuleEdit edit = send(SampleFile.BLOCK.yaml, "pay", Map.of("no_undo", "gone"));

    assertThat(edit.errors()).isEmpty();
    assertThat(dataOf(edit.yaml()).rule("pay")).containsEntry("no_undo", "gone");
  }

  @Test
  void parametersBeyondTheFormsLastRowAreKept() {
    String yaml =
        ONE
            + "    bounds: {required: "
            + IntStream.range(100, 310).mapToObj(i -> "p" + i).toList()
            + "}\n";

    assertThat(dataOf(send(yaml, "pay", Map.of("callers", "a")).yaml()).rule("pay").get("bounds"))
        .isEqualTo(dataOf(yaml).rule("pay").get("bounds"));
    assertThat(send(yaml, "pay", Map.of("bounds.0.max", "1")).errors().get("bounds"))
        .contains("in the editor");
  }

  @Test
  void aSettingThatTwoRulesShareIsLeftToTheEditor() {
    String yaml = ONE + "    callers: &both [a]\n  - {action_type: b, tier: 3, callers: *both}\n";

    assertThat(send(yaml, "pay", Map.of("callers", "c")).errors().get("callers"))
        .contains("anchors");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1,000 USD", "1 USD, 2 USD", "1e3 USD", "5"})
  void anAmountIsNeverGuessedAt(String amount) {
    assertThat(
            send(
                    SampleFile.EVERY_SETTING.yaml,
                    "payments.refund",
                    Map.of("limits.0.amount", amount))
                .errors())
        .containsOnlyKeys("limits");
  }
}
