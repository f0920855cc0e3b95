package dev.boundpermit.verifier.trust;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrustInCodeTest {
  private final VerificationKey key = SigningKey.generate().verificationKey();
  private final ActionType pay = ActionType.builder("pay", "POST /pay").build();

  @Test
  void settersChain() {
    URI url = URI.create("https://bank.example/x");
    ActionType type =
        ActionType.builder("note", "PUT /pay")
            .query("a")
            .body(ActionType.Body.FORM)
            .decimals(ActionType.Decimals.STRINGS)
            .maxLifetime(Duration.ofHours(1))
            .mandateOptional(true)
            .allowTypeMember(true)
            .build();
    TrustedIssuer bank =
        TrustedIssuer.builder("bank")
            .jwksUri(url)
            .notAfter(Instant.EPOCH)
            .minCurrentness(Currentness.STATUS_CHECKED)
            .statusUriPrefix(url)
            .statusMaxAge(Duration.ofSeconds(1))
            .mayGrant("note")
            .build();
    Trust trust =
        Trust.builder("api")
            .clockSkew(Duration.ZERO)
            .actionType(pay)
            .actionType(type)
            .issuer(bank)
            .presenterKey(key)
            .build();
    assertThat(trust.actionTypes()).containsOnlyKeys("pay", "note");
    assertThat(trust.issuers().get("bank").jwksUri()).contains(url);
  }

  @Test
  void contradictionsAreRefused() {
    Trust.Builder trust = Trust.builder("api").actionType(pay);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> trust.actionType(ActionType.builder("pay", "PUT /x").build()))
        .withMessageContaining("given twice");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> trust.actionType(ActionType.builder("same", "POST /pay").build()))
        .withMessageContaining("same request");
    TrustedIssuer.Builder bank = TrustedIssuer.builder("bank").key(key).mayGrant("refund");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> bank.mayGrant("refund"))
        .withMessageContaining("granted twice");
    assertThatIllegalArgumentException()
        .isThrownBy(trust.issuer(bank.build())::build)
        .withMessageContaining("\"refund\"");
  }

  @Test
  void aRuleWithAMisspeltTypeIsRefusedSinceItWouldLimitNothing() {
    LimitRule cap =
        LimitRule.builder("cap", "1", Mode.ENFORCE)
            .limit("pya", Limit.between("/a", BigDecimal.ONE, BigDecimal.TEN))
            .build();
    assertThatIllegalArgumentException()
        .isThrownBy(Trust.builder("api").actionType(pay).rule(cap)::build)
        .withMessageContaining("a rule limits \"pya\"");
  }

  @Test
  void aMaximumOfZeroAllowsNoNegativeAmount() {
    assertThat(Limit.atMost("/a", BigDecimal.ZERO).allows("-1")).isFalse();
    assertThat(Limit.atMost("/a", BigDecimal.ZERO).allows("0")).isTrue();
  }

  @Test
  void aLimitThatWouldPassAnAbsentValueHasNoWildcard() {
    Limit wildcard = Limit.atMost("/lines/*/qty", BigDecimal.ONE);

    for (Limit limit : List.of(wildcard.optional(), wildcard.each("/orders"))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Limit.listOf(limit))
          .withMessageContaining("no wildcard");
    }
    assertThat(Limit.listOf(wildcard)).hasSize(1);
  }

  @Test
  void aRangeMayBeOneAmount() {
    Limit limit = Limit.between("/a", BigDecimal.TEN, new BigDecimal("10.0"));
    assertThat(Stream.of("9.99", "10.00", "10.01").map(limit::allows))
        .containsExactly(false, true, false);
  }
}
