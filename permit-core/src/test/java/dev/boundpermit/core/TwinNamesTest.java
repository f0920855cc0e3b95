package dev.boundpermit.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.text.TwinNames;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TwinNamesTest {
  static Stream<UnaryOperator<String>> decoders() {
    return Stream.of(
        name -> name.toLowerCase(Locale.ROOT),
        name -> name.toUpperCase(Locale.ROOT),
        name -> Normalizer.normalize(name, Normalizer.Form.NFC),
        name -> Normalizer.normalize(name, Normalizer.Form.NFKC));
  }

  @ParameterizedTest
  @MethodSource("decoders")
  void everyCharacterIsATwinOfWhatADecoderMakesOfIt(UnaryOperator<String> decoder) {
    assertThat(
            IntStream.range(1, 0x20000)
                .filter(Character::isDefined)
                .mapToObj(Character::toString)
                .filter(name -> !TwinNames.alike(name, decoder.apply(name))))
        .isEmpty();
  }

  /** Normalizing names like these would take minutes. */
  @Test
  void hostileNamesAreStillCompared() {
    String marks = "a" + "\u0301\u0323".repeat(250_000);
    assertThat(TwinNames.alike(marks, marks.toUpperCase(Locale.ROOT))).isTrue();
    assertThat(Action.of(Map.of(marks, 1, "\u00df".repeat(500_000), 2)).members()).hasSize(2);
  }
}
