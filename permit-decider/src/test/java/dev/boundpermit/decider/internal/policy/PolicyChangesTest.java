package dev.boundpermit.decider.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.RefundFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyChangesTest {
  private static final String EXAMPLE = RefundFixture.POLICIES;
  private static final String RESTARTS = "restarts";
  private static final PolicySet NOTHING = PolicySet.parse("policies: []");
  private static final PolicySet EVERY_SETTING = load();
  private static final Pattern QUOTED = Pattern.compile("\"(\\\\.|[^\"\\\\])*+\"");

  @Test
  void theExampleInWords() {
    assertThat(PolicySet.parse(EXAMPLE).changesFrom(NOTHING))
        .containsExactly(
            "The policy \"payments.refund\" is new.",
            "It says that actions are at tier 2 (decided automatically, within budgets).",
            "It says that dry run is off.",
            "It says that an action has no undo, for the reason \"a refund cannot be taken back\".",
            "It says that only the principal or group \"support\" may ask.",
            "It says that an action must have the parameters \"/amount/currency\", \"/amount/value\" and \"customer\".",
            "It says that \"/amount/value\" must be a number from 0.01 to 2000000.",
            "It says that an action with other parameters is denied.",
            "It says that an action's cost is \"/amount/value\", in the currency that \"/amount/currency\" names.",
            "It says that the limit \"agent-day\" allows 1500000 JPY and 10000 USD a calendar day, for each caller, and nothing in other currencies.",
            "It says that the limit \"customer\" allows 3 calls in any 30 days, for each value of \"/customer\".",
            "It says that 1 approver must approve when the cost is above 30000 JPY or 200 USD (or is in another currency), and the proposal lasts 1 hour.",
            "It says that 2 approvers from the group \"finance\" must approve when the cost is above 750000 JPY or 5000 USD (or is in another currency), and the proposal lasts 24 hours.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      calls: 3         | calls: 4                      | false
      30d              | 720h                          | false
      per: [/customer] | per: [customer]               | false
      JPY: "1500000"   | CHF: "900"                    | false
      30d              | 31d                           | true
      window: day      | window: 24h                   | true
      per: [/customer] | per: [/customer, caller]      | true
      name: customer   | name: client                  | true
      calls: 3         | 'amount: {USD: 3}'            | true
      payments.refund  | refunds.create                | true
      """)
  void itSaysWhenCountersRestart(String old, String now, boolean restarts) {
    List<String> changes =
        PolicySet.parse(EXAMPLE.replace(old, now)).changesFrom(PolicySet.parse(EXAMPLE));
    assertThat(changes.toString().contains(RESTARTS)).as("%s", changes).isEqualTo(restarts);
    assertThat(changes.toString().contains("Its counters are kept.")).isEqualTo(!restarts);
  }

  @Test
  void aLimitThatMovesToAnEffectRestartsAndAnAddedOneCountsFromNow() {
    String limit = "{name: customer, per: [/customer], window: 30d, calls: 3}";
    PolicySet without = PolicySet.parse(EXAMPLE.replace("- " + limit, ""));
    PolicySet moved =
        PolicySet.parse(
            EXAMPLE.replace("- " + limit, "")
                + "    effects: [e]\neffects: {e: {limits: ["
                + limit
                + "]}}");
    assertThat(moved.changesFrom(PolicySet.parse(EXAMPLE)))
        .last()
        .asString()
        .contains("\"customer\"", RESTARTS);
    assertThat(moved.changesFrom(without)).last().asString().endsWith("It counts from now on.");
  }

  @Test
  void anotherSpellingOfTheSameVersionIsNoChange() {
    assertThat(PolicySet.parse(EVERY_SETTING.snapshot()).changesFrom(EVERY_SETTING)).isEmpty();
  }

  @Test
  void noTwoVersionsReadAlike() {
    Map<List<String>, PolicySet> byDescription = new HashMap<>();
    Map<List<String>, PolicySet> byChanges = new HashMap<>();
    for (Object tree : oneEditAway(tree(EVERY_SETTING))) {
      read(tree)
          .filter(edited -> !edited.equals(EVERY_SETTING))
          .ifPresent(
              edited -> {
                assertThat(
                        byDescription
                            .computeIfAbsent(edited.changesFrom(NOTHING), unused -> edited)
                            .snapshot())
                    .isEqualTo(edited.snapshot());
                assertThat(
                        byChanges
                            .computeIfAbsent(edited.changesFrom(EVERY_SETTING), unused -> edited)
                            .snapshot())
                    .isEqualTo(edited.snapshot());
                assertAllIsSaid(EVERY_SETTING, edited);
              });
    }
    assertThat(byChanges).hasSizeGreaterThan(150);
  }

  @Property(seed = "15", tries = 20)
  void noChangeGoesUnsaid(@ForAll Random random) {
    PolicySet before = edited(EVERY_SETTING, random);
    PolicySet after = edited(before, random);
    assertAllIsSaid(before, after);
    assertAllIsSaid(after, before);
  }

  private static void assertAllIsSaid(PolicySet before, PolicySet after) {
    String said = String.join("\n", after.changesFrom(before));
    assertThat(said.isEmpty()).as(after.snapshot()).isEqualTo(before.equals(after));
    assertThat(
            QUOTED
                .matcher(said)
                .replaceAll("")
                .replaceAll("(thumbprint|The pinned definition is) \\S+", ""))
        .doesNotContainPattern("[{\\[_]|[a-z]\\.[a-z]");
    Set<String> old = marks(before);
    Set<String> now = marks(after);
    for (String mark : Stream.concat(old.stream(), now.stream()).toList()) {
      if (old.contains(mark) != now.contains(mark)) {
        assertThat(said).contains(mark);
      }
    }
    for (List<PolicySet> pair : List.of(List.of(before, after), List.of(after, before))) {
      List<String> others = pair.get(1).changesFrom(NOTHING);
      pair.get(0).changesFrom(NOTHING).stream()
          .filter(sentence -> sentence.startsWith("It says") && !others.contains(sentence))
          .forEach(sentence -> assertThat(said).contains(sentence.replace("It says", "")));
    }
  }

  /** Returns the numbers of several digits, wherever in a snapshot they are. */
  private static Set<String> marks(PolicySet policies) {
    return Pattern.compile("[0-9]{3,}")
        .matcher(policies.snapshot().replace("Ed25519", ""))
        .results()
        .map(found -> found.group())
        .collect(Collectors.toSet());
  }

  private static PolicySet edited(PolicySet start, Random random) {
    PolicySet policies = start;
    for (int tries = random.nextInt(12); tries > 0; tries--) {
      List<Object> trees = oneEditAway(tree(policies));
      policies = read(trees.get(random.nextInt(trees.size()))).orElse(policies);
    }
    return policies;
  }

  /** Each value is replaced, each member and element is dropped, and each list is reversed. */
  private static List<Object> oneEditAway(Object tree) {
    List<Object> all = new ArrayList<>();
    if (tree instanceof Map<?, ?> members) {
      members.forEach(
          (name, value) -> {
            Map<Object, Object> rest = new HashMap<>(members);
            rest.remove(name);
            all.add(rest);
            for (Object edited : oneEditAway(value)) {
              Map<Object, Object> copy = new HashMap<>(rest);
              copy.put(name, edited);
              all.add(copy);
            }
          });
    } else if (tree instanceof List<?> elements) {
      List<Object> reversed = new ArrayList<>(elements);
      Collections.reverse(reversed);
      all.add(reversed);
      for (int i = 0; i < elements.size(); i++) {
        List<Object> rest = new ArrayList<>(elements);
        rest.remove(i);
        all.add(rest);
        for (Object edited : oneEditAway(elements.get(i))) {
          List<Object> copy = new ArrayList<>(rest);
          copy.add(i, edited);
          all.add(copy);
        }
      }
    } else {
      all.add(tree instanceof Boolean flag ? !flag : another(tree.toString()));
    }
    return all;
  }

  /** Returns another value of the same kind. Prose gets long, with the change at its end. */
  private static String another(String value) {
    if (value.matches("[0-3]")) {
      return Integer.toString((Integer.parseInt(value) + 1) % 4);
    } else if (value.matches("[0-9.]+")) {
      return new BigDecimal(value).add(BigDecimal.valueOf(771)).toPlainString();
    } else if (value.matches("day|month|[0-9]+[smhd]")) {
      return value.length() + "772s";
    }
    return switch (value) {
      case "USD" -> "CHF";
      case "status-checked" -> "time-bounded";
      case "192.0.2.0/24" -> "198.51.100.0/24";
      case "2020-01-01T00:00:00Z" -> "2077-01-01T00:00:00Z";
      default -> value + (value.contains(" ") ? "x".repeat(200) : "") + "773";
    };
  }

  private static Object tree(PolicySet policies) {
    return StrictJson.object(policies.snapshot(), JsonLimits.DEFAULT);
  }

  private static Optional<PolicySet> read(Object tree) {
    return PolicyCheck.of(JsonWriter.compact(tree)).policies();
  }

  private static PolicySet load() {
    try {
      return PolicySet.load(Path.of("src/test/resources/every-setting.yaml"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
