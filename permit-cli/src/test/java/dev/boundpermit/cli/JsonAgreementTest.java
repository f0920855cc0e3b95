package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonLimits;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Test;

class JsonAgreementTest {
  private static final List<String> NAMES =
      List.of(
          "",
          "a",
          "A",
          "a!",
          "a b",
          "a_b",
          "a-b",
          "aB",
          "ab",
          "a1",
          "a_1",
          "Aa",
          "BB",
          "b",
          "é",
          "É",
          "e\\u0301",
          "\\u0061",
          "\\/",
          "\u007f",
          "\uff5e",
          "😀",
          "a\\u0000b",
          "@",
          "`",
          "_",
          "-");
  private static final List<String> SCALARS =
      List.of(
          "true",
          "false",
          "null",
          "0",
          "-0",
          "7",
          "-12",
          "999999999999999999",
          "-99999999999999999",
          "9223372036854775808",
          "1.50",
          "-0.0",
          "1e2",
          "1E-2",
          "1e+101",
          "0.1234567890123456789",
          "\"\"",
          "\"text\"",
          "\"é€😀\u007f\"",
          "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\"",
          "\"\\u00e9\\uD83D\\ude00\"",
          "\"\\ud800\"");
  private static final byte[] DAMAGE =
      ("{}[]\":,\\u0189.eE+-tn/ \t\n\r\f\0\u001f\u007f\u0080\u008f\u0090\u009f\u00a0\u00bf\u00c0\u00c1"
              + "\u00c2\u00e0\u00ed\u00f0\u00f4\u00f5\u00ff")
          .getBytes(ISO_8859_1);

  @Property(tries = 4000, seed = "20")
  void bothReadersAgreeOnATextAndOnDamagedCopiesOfIt(@ForAll Random random) {
    byte[] text = object(random, 0).getBytes(UTF_8);
    JsonLimits limits =
        random.nextInt(4) == 0
            ? new JsonLimits(1 + random.nextInt(3), 1 + random.nextInt(20))
            : JsonLimits.DEFAULT;

    Statistics.collect(JsonAgreement.require(text, limits));
    for (int i = 0; i < 4; i++) {
      var unused = JsonAgreement.require(damaged(text, random), limits);
    }

    Statistics.coverage(
        actions -> {
          actions.check(true).percentage(share -> share > 20);
          actions.check(false).percentage(share -> share > 20);
        });
  }

  @Test
  void bothAgreeOnEachBoundaryOfUtf8() {
    int[] edges = {0x22, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0};
    int accepted = 0;
    for (int first = 0x7E; first <= 0xFF; first++) {
      for (int second : edges) {
        for (String rest : List.of("", "\u0080", "\u00bf\u00bf", "\u00c0", "\u0080a", "a\u0080")) {
          String text = "{\"a\":\"" + (char) first + (char) second + rest + "\"}";
          accepted += JsonAgreement.require(text.getBytes(ISO_8859_1), JsonLimits.DEFAULT) ? 1 : 0;
        }
      }
    }
    assertThat(accepted).isGreaterThan(250);
  }

  @Test
  void bothAgreeAtEachDepth() {
    for (int arrays = 0; arrays < 258; arrays++) {
      byte[] text = ("{\"a\":" + "[".repeat(arrays) + 1 + "]".repeat(arrays) + '}').getBytes(UTF_8);

      assertThat(JsonAgreement.require(text, JsonLimits.HIGHEST)).isEqualTo(arrays < 256);
    }
  }

  private static byte[] damaged(byte[] text, Random random) {
    int at = random.nextInt(text.length);
    ByteArrayOutputStream copy = new ByteArrayOutputStream();
    copy.write(text, 0, at);
    copy.write(DAMAGE, random.nextInt(DAMAGE.length), random.nextInt(2));
    int resumed = random.nextInt(8) == 0 ? text.length : at + random.nextInt(2);
    copy.write(text, resumed, text.length - resumed);
    return copy.toByteArray();
  }

  private static String object(Random random, int depth) {
    boolean isWide = depth < 2 && random.nextInt(12) == 0;
    StringJoiner members = new StringJoiner(",", "{", space(random) + '}');
    for (int left = isWide ? 14 + random.nextInt(16) : random.nextInt(5); left > 0; left--) {
      String name =
          isWide && random.nextInt(20) > 0 ? "n" + random.nextInt(600) : oneOf(NAMES, random);
      members.add(
          space(random)
              + '"'
              + name
              + '"'
              + space(random)
              + ':'
              + (isWide ? String.valueOf(left) : value(random, depth)));
    }
    return members.toString();
  }

  private static String value(Random random, int depth) {
    int kind = depth > 2 ? 2 : random.nextInt(6);
    if (kind == 0) {
      return object(random, depth + 1);
    } else if (kind == 1) {
      StringJoiner elements = new StringJoiner(",", "[", "]");
      for (int left = random.nextInt(4); left > 0; left--) {
        elements.add(value(random, depth + 1));
      }
      return elements.toString();
    }
    return space(random) + oneOf(SCALARS, random) + space(random);
  }

  private static String space(Random random) {
    return oneOf(List.of("", "", "", "", " ", "\r\n\t"), random);
  }

  private static String oneOf(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
