package dev.boundpermit.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StrictJsonTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 4, 5, 16, 17, 40})
  void anObjectOfAnySizeKeepsItsOrderAndRefusesAnyNameTwice(int size) {
    Map<String, Object> expected = new LinkedHashMap<>();
    IntStream.range(0, size).forEach(i -> expected.put("m" + (99 - i), i == 0 ? null : "v" + i));
    String json = JsonWriter.compact(expected);

    Map<String, Object> read = read(json);

    assertThat(read)
        .containsExactlyEntriesOf(expected)
        .hasSameHashCodeAs(expected)
        .containsKey("m99")
        .doesNotContainKey("v1");
    assertThatThrownBy(read::clear).isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(() -> read.put("m99", "x"))
        .isInstanceOf(UnsupportedOperationException.class);
    for (String name : expected.keySet()) {
      assertThatThrownBy(() -> read(json.replace("}", ",\"" + name + "\":1}")))
          .hasMessageContaining("given twice");
      assertThatThrownBy(
              () -> Action.parse(json.replace("}", ",\"" + name.replace('m', 'M') + "\":1}")))
          .hasMessageContaining("letter case");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-0",
        "999999999999999999",
        "9223372036854775807",
        "9223372036854775808",
        "-9223372036854775808",
        "-9223372036854775809"
      })
  void anIntegerKeepsItsValueOnBothSidesOfALong(String digits) {
    BigInteger value = new BigInteger(digits);

    assertThat(read("{\"n\":" + digits + "}")).containsEntry("n", value);
    assertThat(Action.parse("{\"n\":" + digits + "}").toJson()).isEqualTo("{\"n\":" + value + "}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "x"})
  void aLongTextBeyondAsciiIsReadWhole(String shift) {
    String text = shift + "😀".repeat(10_000);

    assertThat(read("{\"t\":\"" + text + "\"}")).containsEntry("t", text);
  }

  @Test
  void badUtf8IsRefusedHoweverLateItComes() {
    byte[] json = ("{}" + " ".repeat(10_000)).getBytes(UTF_8);
    json[json.length - 1] = (byte) 0xC3;

    assertThatThrownBy(() -> StrictJson.object(json, JsonLimits.DEFAULT))
        .hasMessage("the text is not valid UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"a" 1}            | line 1, column 6: not valid JSON: expected a colon after the name
          {"é":1,~~ 'b':2}   | line 3, column 2: not valid JSON: expected a name in double quotes
          {"é":secret}       | line 1, column 6: not valid JSON: a word that is not in quotes
          {"a":[1 2]}        | line 1, column 9: not valid JSON: expected a comma or the ] that ends the array
          {"a":1,}           | line 1, column 8: not valid JSON: a comma has no member after it
          {"a":"b            | line 1, column 8: not valid JSON: it ends too early
          {"a":1,~"a":2}     | line 2, column 1: the name "a" is given twice
          {} {}              | line 1, column 4: there is text after the JSON object
          """)
  void aFaultIsNamedWithItsPlaceHoweverLinesEnd(String json, String message) {
    for (String ending : List.of("\n", "\r\n", "\r")) {
      assertThatThrownBy(() -> read(json.replace("~", ending))).hasMessage(message);
    }
  }

  @Test
  void halfACharacterInAStringIsRefusedAndNotReplaced() {
    assertThatThrownBy(() -> StrictJson.object("{\"a\":\"\ud83d\"}", JsonLimits.DEFAULT))
        .hasMessageContaining("lone surrogate");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\\ud83d", "\\ude00", "\\ud83d\\ud1e5", "\\ude00\\ud83d", "\\ud83d😀"})
  void halfACharacterInANameIsRefusedBeforeAnyValueIsBuilt(String name) {
    byte[] json = ("{\"a\":{\"" + name + "\":1}}").getBytes(UTF_8);

    assertThatThrownBy(() -> StrictJson.lazyValue(json, JsonLimits.DEFAULT))
        .hasMessage("line 1, column 7: a name has a lone surrogate");
  }

  @Test
  void theCompactWriterSpellsEveryCharacterAsJacksonDoes() {
    StringBuilder text = new StringBuilder();
    IntStream.rangeClosed(0, 0xFFFF).forEach(c -> text.append((char) c));

    assertThat(JsonWriter.compact(text.toString())).isEqualTo(JsonWriter.pretty(text.toString()));
  }

  @Test
  void aByteOrderMarkIsNamed() {
    assertThatThrownBy(() -> read("\uFEFF{}")).hasMessageContaining("byte order mark");
  }

  private static Map<String, Object> read(String json) {
    return StrictJson.object(json.getBytes(UTF_8), JsonLimits.DEFAULT);
  }
}
