package dev.boundpermit.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.http.UsualSignature;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldParser;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.key.SigningKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The short path must never read a field differently from the parser. */
class UsualSignatureTest {
  private static final SigningKey KEY = SigningKey.generate();
  private static final String THUMBPRINT = KEY.verificationKey().thumbprint();
  private static final Map<String, String> FIELDS =
      Binding.sign(
          Request.builder("POST", "a.example", "/"),
          "permit",
          "id",
          KEY,
          Instant.ofEpochSecond(1_790_000_000),
          SignatureBase.AbsentQuery.QUESTION_MARK);
  private static final String INPUT = FIELDS.get(Binding.SIGNATURE_INPUT);
  private static final String SIGNATURE = FIELDS.get(Binding.SIGNATURE);

  @Test
  void itTakesWhatOurSignerWritesForThatKeyAlone() {
    assertThat(isTakenAsTheParserReadsIt(INPUT, SIGNATURE, THUMBPRINT)).isTrue();
    assertThat(isTakenAsTheParserReadsIt(INPUT, SIGNATURE, "x".repeat(43))).isFalse();
  }

  @Test
  void everyChangeOfOneCharacterIsLeftToTheParserOrReadAsItWould() {
    assertThat(
            variantsOf(INPUT)
                .filter(input -> isTakenAsTheParserReadsIt(input, SIGNATURE, THUMBPRINT)))
        .hasSizeGreaterThan(20);
    assertThat(
            variantsOf(SIGNATURE)
                .filter(value -> isTakenAsTheParserReadsIt(INPUT, value, THUMBPRINT)))
        .hasSizeGreaterThan(500);
  }

  @Test
  void aThumbprintThatNeedsAnEscapeIsLeftToTheParser() {
    assertThat(
            variantsOf("ab")
                .filter(
                    key ->
                        isTakenAsTheParserReadsIt(INPUT.replace(THUMBPRINT, key), SIGNATURE, key)))
        .contains("a~", "a ")
        .doesNotContain("a\"", "a\\", "a\u007f");
  }

  private static Stream<String> variantsOf(String text) {
    List<String> variants = new ArrayList<>();
    for (int i = 0; i < text.length(); i++) {
      variants.add(text.substring(0, i) + text.substring(i + 1));
      for (char c : "0189ABQgwz+/=:;,\"\\- ~\t\u007f\u00e9\u0141".toCharArray()) {
        variants.add(text.substring(0, i) + c + text.substring(i + 1));
        variants.add(text.substring(0, i) + c + text.substring(i));
      }
    }
    return variants.stream();
  }

  private static boolean isTakenAsTheParserReadsIt(String input, String signature, String key) {
    Optional<UsualSignature> usual = UsualSignature.of(input, signature, key);
    usual.ifPresent(
        read -> {
          assertThat(FieldParser.dictionary(input)).isEqualTo(Map.of("sig1", read.input()));
          assertThat(FieldSerializer.member(FieldParser.dictionary(input).get("sig1")))
              .isEqualTo(read.inputText());
          assertThat(FieldParser.dictionary(signature))
              .isEqualTo(Map.of("sig1", Member.Item.of(BareItem.Bytes.of(read.signature()))));
        });
    return usual.isPresent();
  }
}
