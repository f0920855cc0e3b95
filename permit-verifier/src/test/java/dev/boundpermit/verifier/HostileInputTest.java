package dev.boundpermit.verifier;

import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.MutableRequest;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class HostileInputTest {
  private static final List<String> PARTS =
      List.of(
          "method",
          "authority",
          "target",
          "body",
          "AADP-Permit",
          "Content-Digest",
          "Idempotency-Key",
          "Signature-Input",
          "Signature");

  private final PermitVerifier verifier = TestVerifiers.of(draft()).build();

  @Provide
  Arbitrary<String> parts() {
    return Arbitraries.of(PARTS);
  }

  @Provide
  Arbitrary<String> text() {
    Arbitrary<String> syntax =
        Arbitraries.strings()
            .withChars("\"\\/{}[]():;,=?%&#*@.-+ \t\r\n\0aA019eé\uD800")
            .ofMaxLength(12);
    return Arbitraries.oneOf(syntax, Arbitraries.strings().all().ofMaxLength(40));
  }

  @Provide
  Arbitrary<Object> json() {
    Arbitrary<Object> leaves =
        Arbitraries.of(
                "null",
                "true",
                "0",
                "-1",
                "1.5",
                "1e100",
                "-" + "9".repeat(100),
                "9223372036854775807",
                "\"\"",
                "\"\\ud800\\u0000\\u001b\"",
                "\"" + TRANSFER + '"')
            .map(JsonTrees::raw);
    return Arbitraries.recursive(
        () -> leaves,
        inner ->
            Arbitraries.oneOf(
                inner.list().ofMaxSize(2).<Object>map(list -> list),
                Arbitraries.maps(Arbitraries.of("type", "jkt", "digest", "amount_eur"), inner)
                    .ofMaxSize(3)
                    .<Object>map(map -> map)),
        0,
        3);
  }

  @Property(seed = "13", tries = 3000)
  void aOneByteChangeToASignedPartIsNeverVerified(
      @ForAll("parts") String part, @ForAll Random random) {
    assertRefusedOrUnchanged(
        part, text -> flip(text, random.nextInt(text.length()), 1 + random.nextInt(255)));
  }

  @Test
  void norIsAFlippedBitAtAnyPosition() {
    for (String part : PARTS) {
      IntStream.range(0, valueOf(draft().wire(), part).length())
          .forEach(index -> assertRefusedOrUnchanged(part, text -> flip(text, index, 1)));
    }
    assertThat(verifier.verify(draft().wire().request())).isInstanceOf(Verified.class);
  }

  @Property(seed = "13", tries = 2000)
  void noTextMakesVerifyThrow(
      @ForAll("parts") String part,
      @ForAll("text") String text,
      @ForAll @IntRange(max = 200) int at,
      @ForAll boolean signed) {
    Consumer<MutableRequest> splice =
        wire ->
            change(
                wire,
                part,
                old -> new StringBuilder(old).insert(at % (old.length() + 1), text).toString());
    assertJudged(signed ? draft().signed(splice) : draft().sent(splice));
  }

  @Property(seed = "13", tries = 1500)
  void noClaimMakesVerifyThrow(
      @ForAll @IntRange(max = 14) int index, @ForAll("json") Object value) {
    RequestDraft draft = draft().mandate();
    List<String> claims = List.copyOf(draft.claims.keySet());
    assertJudged(
        index < claims.size()
            ? draft.claim(claims.get(index), value)
            : index == claims.size()
                ? draft.header("kid", value)
                : draft.entry("amount_eur", value));
  }

  @Property(seed = "13", tries = 1000)
  void noSignedBodyMakesVerifyThrow(
      @ForAll("text") String text, @ForAll("json") Object value, @ForAll boolean form) {
    RequestDraft draft =
        draft()
            .body("{\"a\":" + JsonTrees.write(value) + (text.length() % 2 == 0 ? text : "") + '}');
    assertJudged(
        form
            ? draft
                .body(text)
                .type(TRANSFER, "body", "form")
                .field("Content-Type", "application/x-www-form-urlencoded")
            : draft.field(
                "Content-Type", "application/json" + (text.length() % 3 == 0 ? text : "")));
  }

  /**
   * The verifier turns an unforeseen exception into could-not-check, so that verdict fails the test
   * too.
   */
  private static void assertJudged(RequestDraft draft) {
    Verdict verdict = TestVerifiers.verify(draft, settings -> settings);
    assertThat(TestVerifiers.brief(verdict))
        .as("%s", verdict)
        .isNotEqualTo("could-not-check internal");
    assertThat(verdict.toString()).doesNotContainPattern("\\p{Cntrl}");
  }

  private void assertRefusedOrUnchanged(String part, UnaryOperator<String> edit) {
    MutableRequest wire = draft().wire();
    change(wire, part, edit);
    if (!sameAsSigned(wire)) {
      assertThat(verifier.verify(wire.request()))
          .as("%s", wire.json())
          .isInstanceOfSatisfying(
              Refused.class,
              refused -> assertThat(refused.step()).isLessThanOrEqualTo(Step.SIGNATURE));
    }
  }

  /**
   * What no signature covers: a host's letter case, and the unused bits of a signature's base64.
   */
  private static boolean sameAsSigned(MutableRequest changed) {
    MutableRequest signed = draft().wire();
    String field = changed.get("Signature");
    return (!changed.authority.equals(signed.authority)
            && changed.authority.equalsIgnoreCase(signed.authority))
        || (!field.equals(signed.get("Signature"))
            && field.matches("sig1=:[A-Za-z0-9+/]{86}==:")
            && Arrays.equals(signatureOf(changed), signatureOf(signed)));
  }

  private static byte[] signatureOf(MutableRequest wire) {
    return Base64.getDecoder().decode(wire.get("Signature").substring(6, 94));
  }

  private static String flip(String text, int index, int mask) {
    return text.substring(0, index)
        + (char) (text.charAt(index) ^ mask)
        + text.substring(index + 1);
  }

  private static String valueOf(MutableRequest wire, String part) {
    return switch (part) {
      case "method" -> wire.method;
      case "authority" -> wire.authority;
      case "target" -> wire.target;
      case "body" -> new String(wire.body, ISO_8859_1);
      default -> wire.get(part);
    };
  }

  private static void change(MutableRequest wire, String part, UnaryOperator<String> edit) {
    String value = edit.apply(valueOf(wire, part));
    switch (part) {
      case "method" -> wire.method = value;
      case "authority" -> wire.authority = value;
      case "target" -> wire.target = value;
      case "body" -> wire.body = value.getBytes(ISO_8859_1);
      default -> wire.set(part, value);
    }
  }

  private static RequestDraft draft() {
    return new RequestDraft("hostile")
        .type(TRANSFER, "query", array("memo"))
        .target("/v1/transfers?memo=a%20b")
        .decided(CANONICAL.replace(",", ",\"memo\":\"a b\","));
  }
}
