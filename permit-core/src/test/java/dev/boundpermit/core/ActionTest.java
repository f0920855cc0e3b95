package dev.boundpermit.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.json.CanonicalJson;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ActionTest {
  @Test
  void actionsWithOneDigestHaveTheSameMembers() {
    Action sent = Action.parse("{\"a\":40.250000,\"b\":[{\"c\":1e2}],\"d\":100.00,\"e\":-0.0}");
    assertThat(sent.members()).isEqualTo(Action.parse(sent.toJson()).members());
    assertThat(sent.decimal("a").unscaledValue()).isEqualTo(4025);
    assertThat(sent.members().get("d")).isEqualTo(BigInteger.valueOf(100));
  }

  @Test
  void theDigestIsTheOneThatOnedoorComputes() {
    Action action = Action.parse("{\"payee\":\"webshop\",\"amount_eur\":\"40.00\"}");
    assertThat(action.digest()).isEqualTo("sha-256=:E7Ggi+zXQaWov86IhoED8GwT6JL7RQyjAtXjEqn/9cE=:");
    assertThat(action).isEqualTo(Action.of(Map.of("amount_eur", "40.00", "payee", "webshop")));
    assertThat(action.toString()).doesNotContain("webshop");
  }

  @Test
  void anIntegerKeepsAllItsDigits() {
    assertThat(Action.parse("{\"id\":9007199254740993}").toJson())
        .isEqualTo("{\"id\":9007199254740993}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"a":1,"a":2}                | given twice
      {"o":[{"a":1,"\\u0061":2}]}  | given twice
      {"o":{"a":1,"A":2}}          | different letter case
      {"a":0.10000000000000000001} | would be digested as 0.1
      {"a":1e101}                  | exponent beyond 100
      {"a":"\\ud800"}              | lone surrogate
      {"\\udc00":1}                | surrogate
      {} {}                        | text after
      []                           | expected a JSON object
      {"a":01}                     | not valid JSON
      {"a":NaN}                    | not valid JSON
      {"a":1,}                     | not valid JSON
      {"a":[1                      | not valid JSON
      """)
  void textWithoutOneMeaningIsRefused(String json, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Action.parse(json))
        .withMessageContaining(cause);
  }

  @Test
  void nestingAndDigitsHoldThroughTheirLimits() {
    IntFunction<String> nested = n -> "{\"a\":" + "[".repeat(n - 1) + "]".repeat(n - 1) + "}";
    assertThat(Action.parse(nested.apply(64)).toJson()).isEqualTo(nested.apply(64));
    assertThatThrownBy(() -> Action.parse(nested.apply(65))).hasMessageContaining("deeper than 64");
    assertThat(Action.parse("{\"a\":" + "9".repeat(100) + "}").decimal("a").precision())
        .isEqualTo(100);
    assertThatThrownBy(() -> Action.parse("{\"a\":" + "9".repeat(101) + "}"))
        .hasMessageContaining("100 digits");
  }

  @Test
  void anActionIsACopyOfWhatItWasGiven() {
    List<Object> tags = new ArrayList<>(List.of(1, 2.5, 3L));
    Action action = Action.of(Map.of("tags", tags));
    tags.clear();
    assertThat(CanonicalJson.write(action.members())).isEqualTo("{\"tags\":[1,2.5,3]}");
    tags.add(tags);
    assertThatThrownBy(() -> Action.of(Map.of("tags", tags))).hasMessageContaining("nested deeper");
    assertThatThrownBy(() -> Action.of(Map.of("at", Instant.EPOCH)))
        .hasMessageContaining("not a JSON value");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"+5\"", "\"٥\"", "\" 5\"", "\"5.\"", "\"\"", "null", "true", "[5]"})
  void onlyAJsonNumberIsAnAmount(String value) {
    assertThatThrownBy(() -> Action.parse("{\"a\":" + value + "}").decimal("a"))
        .hasMessageContaining("no number");
  }
}
