package dev.boundpermit.issuer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.crypto.Ed25519Signer;
import com.nimbusds.jose.crypto.Ed25519Verifier;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.SignedJWT;
import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PermitIssuerTest {
  private static final Action FORTY =
      Action.parse("{\"payee\":\"webshop\",\"amount_eur\":\"40.00\"}");

  private final SigningKey key = SigningKey.generate().withKeyId("k1");
  private final VerificationKey agent = SigningKey.generate().verificationKey();
  private final PermitIssuer.Builder issuer =
      PermitIssuer.builder()
          .issuer("bank")
          .key(key)
          .clock(Clock.fixed(Instant.ofEpochMilli(1_000_900), ZoneOffset.UTC));
  private final Grant.Builder grant =
      Grant.builder().subject("agent").audience("api").presenter(agent).action("pay", FORTY);

  @Test
  void anotherLibraryReadsAndVerifiesThePermit() throws Exception {
    grant
        .id("p-1")
        .tier(2, 3)
        .policyVersion("v7")
        .mandate("t", "m", "d")
        .statusChecked(URI.create("https://bank.example/s"), 4);
    SignedJWT token = SignedJWT.parse(mint().token());
    assertThat(token.verify(new Ed25519Verifier(OctetKeyPair.parse(key.verificationKey().toJwk()))))
        .isTrue();
    assertThat(token.getHeader().toJSONObject())
        .isEqualTo(Map.of("alg", "EdDSA", "typ", "aadp-permit+jwt", "kid", "k1"));
    assertThat(token.getPayload())
        .hasToString(
            """
        {"action_digest":"sha-256=:E7Ggi+zXQaWov86IhoED8GwT6JL7RQyjAtXjEqn/9cE=:","aud":"api",\
        "authorization_details":[{"amount_eur":"40.00","payee":"webshop","type":"pay"}],"cnf":{"jkt":"%s"},\
        "currentness":"status-checked","exp":1060,"iat":1000,"iss":"bank","jti":"p-1",\
        "mandate":{"digest":"d","id":"m","type":"t"},"nbf":1000,"policy_version":"v7",\
        "status":{"status_list":{"idx":4,"uri":"https://bank.example/s"}},"sub":"agent",\
        "tier":{"effective":3,"nominal":2},"verdict":"permit"}"""
                .formatted(agent.thumbprint()));
  }

  @Test
  void eachPermitOfOneGrantHasANewIdOf128Bits() {
    PermitIssuer minter = issuer.build();
    Grant once = grant.build();
    assertThat(Stream.generate(() -> minter.mint(once).id()).limit(50))
        .doesNotHaveDuplicates()
        .allMatch(id -> Base64.getUrlDecoder().decode(id).length == 16);
  }

  @Test
  void anActionsOwnTypeNeverReplacesTheEntrys() {
    grant.action("note", Action.of(Map.of("type", "pay")));
    assertThat(claims()).containsEntry("authorization_details", List.of(Map.of("type", "note")));
  }

  @Test
  void largeMembersCanBeLeftOutAndAreStillDigested() {
    Action large = Action.of(Map.of("text", "x".repeat(20_000), "to", "12345678", "cc", "b"));
    grant.action("note", large);
    assertThatIllegalArgumentException().isThrownBy(this::mint).withMessageContaining("omit");
    grant.omitLargerThan(10).omit("cc");
    assertThat(claims())
        .containsEntry("authorization_details", List.of(Map.of("type", "note", "to", "12345678")))
        .containsEntry("action_digest", large.digest());
  }

  private String entryOf(Map<String, ?> members) {
    grant.action("pay", Action.of(members)).omitLargerThan(1024);
    return CanonicalJson.write(((List<?>) claims().get("authorization_details")).get(0));
  }

  @Test
  void onlyTheLongValueIsLeftOutAndNoPositionShifts() {
    String text = "x".repeat(1024);
    assertThat(
            entryOf(
                Map.of(
                    "amount", Map.of("value", "40.00", "note", text, "tags", List.of()),
                    "lines",
                        List.of(text, Map.of("price", 7, "text", text), List.of(text), 8, text))))
        .isEqualTo(
            "{\"amount\":{\"tags\":[],\"value\":\"40.00\"},\"lines\":[null,{\"price\":7},null,8],\"type\":\"pay\"}");
  }

  @Test
  void manyValuesTogetherNeitherOverflowThePermitNorCrowdOutAnAmount() {
    Map<String, Object> texts = new HashMap<>(Map.of("value", "40.00"));
    IntStream.range(0, 40).forEach(i -> texts.put("note" + i, "x".repeat(900)));
    Map<String, Object> amount = Map.of("value", "40.00");
    for (Object bulk :
        List.of(
            texts,
            Collections.nCopies(50_000, 1),
            Collections.nCopies(900, Map.of("a", List.of("x".repeat(2000), 1))),
            Map.of("x".repeat(20_000), 1))) {
      String entry = entryOf(Map.of("a", bulk, "amount", amount, "z", texts));
      assertThat(entry)
          .contains("\"amount\":{\"value\":\"40.00\"}")
          .endsWith("\"value\":\"40.00\"}}");
      assertThat(entry.length()).isLessThan(4096 + 20);
    }
  }

  @Test
  void whatARecipientMustRefuseIsNotMinted() {
    for (Runnable wrong :
        List.<Runnable>of(
            () -> grant.subject(""),
            () -> grant.audience(""),
            () -> grant.action("", FORTY),
            () -> grant.id(""),
            () -> grant.id("a\r\nb"),
            () -> grant.id("é"),
            () -> grant.presenterThumbprint("AAAA"),
            () -> grant.lifetime(Duration.ZERO),
            () -> grant.lifetime(Duration.ofMillis(1500)),
            () -> grant.statusChecked(URI.create("list"), 0),
            () -> issuer.issuer(""))) {
      assertThatIllegalArgumentException().isThrownBy(wrong::run);
    }
    assertThatIllegalStateException()
        .isThrownBy(Grant.builder().subject("a").audience("b").action("pay", FORTY)::build)
        .withMessageContaining("presenter");
    assertThatIllegalStateException()
        .isThrownBy(PermitIssuer.builder().issuer("bank")::build)
        .withMessageContaining("key");
    grant.lifetime(Duration.ofSeconds(121));
    assertThatIllegalArgumentException().isThrownBy(this::mint).withMessageContaining("121 s");
    issuer.maxLifetime(Duration.ofSeconds(121));
    assertThat(mint().expiresAt()).isEqualTo(Instant.ofEpochSecond(1121));
    grant.action("pay", Action.parse("{\"a\":" + "[".repeat(62) + "]".repeat(62) + '}'));
    assertThatIllegalArgumentException()
        .isThrownBy(this::mint)
        .withMessageContaining("nested deeper");
  }

  @Test
  void aNimbusSignerMintsTheSamePermit() throws Exception {
    grant.id("p-1");
    String local = mint().token();
    issuer.signer(new Ed25519Signer(OctetKeyPair.parse(key.toPrivateJwk())), key.verificationKey());
    assertThat(mint().token()).isEqualTo(local);
  }

  @Test
  void aWrongOrFailingSignerMintsNothing() throws Exception {
    OctetKeyPair pair = OctetKeyPair.parse(key.toPrivateJwk());
    JWSSigner hmac = new MACSigner(new byte[32]);
    assertThatIllegalArgumentException().isThrownBy(() -> issuer.signer(hmac, agent));
    issuer.signer(new Ed25519Signer(pair), agent);
    assertThatIllegalStateException()
        .isThrownBy(this::mint)
        .withMessageContaining("does not verify");
    issuer.signer(
        new Ed25519Signer(pair) {
          @Override
          public Base64URL sign(JWSHeader header, byte[] input) throws JOSEException {
            throw new JOSEException("the vault is sealed");
          }
        },
        key.verificationKey());
    assertThatIllegalStateException().isThrownBy(this::mint).withMessageContaining("sealed");
  }

  private MintedPermit mint() {
    return issuer.build().mint(grant.build());
  }

  private Map<String, Object> claims() {
    return CompactJws.parse(mint().token(), JsonLimits.DEFAULT).claims();
  }
}
