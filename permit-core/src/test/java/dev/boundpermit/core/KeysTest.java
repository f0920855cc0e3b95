package dev.boundpermit.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.jwk.JWK;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
  // A throwaway key from openssl genpkey, with its public half and its signature of "hello".
  private static final String PRIVATE =
      "MC4CAQAwBQYDK2VwBCIEIGNVx4G/Ay2yIqGaaZvF2w1UdQzGiDX5l1lc1Koql8qU";
  private static final String PUBLIC =
      "MCowBQYDK2VwAyEADSzWh3TpRPJMr4Bflr0DZ5+EYrQtZ1EwMMRzGSkVGOo=";
  private static final String SIGNATURE =
      "s0RkmGk9Zcokdv9mV0F1bhHXpFeddADWiS9V9gM7vwaNJKmNtRUPGeKYAHWcNS9KaJ98iPDUTbvxDp2riBtyCQ==";
  private static final byte[] HELLO = "hello".getBytes(UTF_8);

  private static String pem(String type, String base64) {
    return "-----BEGIN " + type + "-----\n" + base64 + "\n-----END " + type + "-----\n";
  }

  private static String version2(String publicKeyInfo) {
    HexFormat hex = HexFormat.of();
    String der =
        "3051020101"
            + hex.formatHex(Base64.getDecoder().decode(PRIVATE), 5, 48)
            + "812100"
            + hex.formatHex(Base64.getDecoder().decode(publicKeyInfo), 12, 44);
    return pem("PRIVATE KEY", Base64.getEncoder().encodeToString(hex.parseHex(der)));
  }

  private static String jdkKey(String algorithm) throws NoSuchAlgorithmException {
    return Base64.getEncoder()
        .encodeToString(
            KeyPairGenerator.getInstance(algorithm).generateKeyPair().getPublic().getEncoded());
  }

  @Test
  void opensslsKeysSignAsOpensslDoes() {
    byte[] signature = Base64.getDecoder().decode(SIGNATURE);
    assertThat(SigningKey.parse(pem("PRIVATE KEY", PRIVATE)).sign(HELLO)).isEqualTo(signature);
    assertThat(SigningKey.parse(version2(PUBLIC)).sign(HELLO)).isEqualTo(signature);
    VerificationKey key = VerificationKey.parse(pem("PUBLIC KEY", PUBLIC));
    assertThat(key.verifies(HELLO, signature)).isTrue();
    assertThat(key.verifies(new byte[0], signature)).isFalse();
    assertThat(key.verifies(HELLO, Arrays.copyOf(signature, 65))).isFalse();
    assertThat(key.verifies(HELLO, Arrays.copyOf(signature, 63))).isFalse();
  }

  @Test
  void aPrivateKeyWithAnothersPublicHalfIsRefused() throws Exception {
    String mixed = version2(jdkKey("Ed25519"));
    assertThatThrownBy(() -> SigningKey.parse(mixed)).hasMessageContaining("does not belong");
  }

  @Test
  void aJwkSurvivesBeingSavedAndIsOneThatNimbusReads(@TempDir Path folder) throws Exception {
    SigningKey key = SigningKey.generate();
    Path file =
        Files.writeString(
            folder.resolve("key.jwk"), "\uFEFF\r\n" + key.toPrivateJwk() + "\r\n\r\n");
    assertThat(SigningKey.load(file).verificationKey()).isEqualTo(key.verificationKey());
    assertThat(JWK.parse(key.verificationKey().toJwk()).computeThumbprint())
        .hasToString(key.verificationKey().thumbprint());
    assertThatThrownBy(() -> VerificationKey.load(file))
        .hasMessageStartingWith(file + ": this is a private key");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0100000000000000000000000000000000000000000000000000000000000000",
        "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
        "0000000000000000000000000000000000000000000000000000000000000000",
        "0000000000000000000000000000000000000000000000000000000000000080",
        "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
        "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc85",
        "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
        "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac03fa",
        "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"
      })
  void aKeyUnderWhichAnyoneCanSignIsRefused(String point) {
    String jwk =
        "{\"kty\":\"OKP\",\"crv\":\"Ed25519\",\"x\":\""
            + Base64Url.encode(HexFormat.of().parseHex(point))
            + "\"}";
    assertThatThrownBy(() -> VerificationKey.parse(jwk)).hasMessageContaining("anyone can sign");
  }

  @ParameterizedTest
  @ValueSource(strings = {"X25519", "Ed448", "EC"})
  void aPemOfAnotherCurveIsRefused(String algorithm) throws Exception {
    String key = pem("PUBLIC KEY", jdkKey(algorithm));
    assertThatThrownBy(() -> VerificationKey.parse(key)).hasMessageContaining("only Ed25519");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Ed25519 | X25519                 | only Ed25519
      OKP     | EC                     | only Ed25519
      "kty"   | "use":"enc","kty"      | use is not sig
      "kty"   | "alg":"ES256","kty"    | neither EdDSA
      "kty"   | "key_ops":[],"kty"     | key_ops
      "}      | ="}                    | padding
      "x":"   | "x":"AAAA              | 32 bytes, not 35
      """)
  void aJwkThatIsNotForEd25519SignaturesIsRefused(String from, String to, String cause) {
    String jwk = VerificationKey.parse(pem("PUBLIC KEY", PUBLIC)).toJwk().replace(from, to);
    assertThatThrownBy(() -> VerificationKey.parse(jwk)).hasMessageContaining(cause);
  }

  @Test
  void aDamagedKeyIsNamedWithoutShowingItsSecret() {
    assertThatThrownBy(() -> SigningKey.parse("{\"d\":secretsecret}"))
        .hasMessageContaining("line 1")
        .hasMessageNotContaining("secret");
    assertThatThrownBy(() -> SigningKey.parse(pem("PRIVATE KEY", PRIVATE.substring(0, 40))))
        .hasMessage("the PEM block is damaged");
    assertThatThrownBy(() -> SigningKey.parse(pem("PUBLIC KEY", PUBLIC)))
        .hasMessageContaining("needs the private key");
  }
}
