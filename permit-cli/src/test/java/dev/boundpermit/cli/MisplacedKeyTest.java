package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.PolicyCheck;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A private key that is given in place of its file's path must not end up in a log. */
class MisplacedKeyTest {
  private static final String JWK = SigningKey.generate().toPrivateJwk();
  private static final String SECRET = (String) StrictJson.object(JWK, JsonLimits.DEFAULT).get("d");
  private static final String HEX = HexFormat.of().formatHex(Base64.getUrlDecoder().decode(SECRET));
  private static final String PKCS8 =
      Base64.getEncoder()
          .encodeToString(HexFormat.of().parseHex("302e020100300506032b657004220420" + HEX));
  private static final String PEM =
      "-----BEGIN PRIVATE KEY-----\n" + PKCS8 + "\n-----END PRIVATE KEY-----";
  private static final String ENCODED = Base64.getEncoder().encodeToString(JWK.getBytes(UTF_8));

  static Stream<List<String>> calls() {
    return Stream.concat(
        Stream.of(JWK, PEM, PKCS8, ENCODED, SECRET, HEX)
            .map(key -> List.of("audit", "checkpoint", "--key=" + key, "audit.jsonl")),
        Stream.of(
            List.of("verify", "--trust", JWK, "request.http"),
            List.of("inspect", JWK),
            List.of("audit", "checkpoint", "--key", "{", "\"d\":", '"' + SECRET + "\",", "}"),
            List.of("keygen", "--out", "unused.jwk", "--", JWK),
            List.of(("audit checkpoint audit.jsonl --key " + PEM).split("\\s"))));
  }

  @ParameterizedTest(name = "call {index}")
  @MethodSource("calls")
  void aCommandSaysWhatIsWrongWithoutTheKey(List<String> call) {
    Run run = Run.of(call.toArray());
    run.complains("private key", "path");
    assertThat(run.err())
        .doesNotContain(
            SECRET.substring(0, 8),
            HEX.substring(0, 16),
            PKCS8.substring(24, 32),
            ENCODED.substring(100, 116));
  }

  @Test
  void norDoesTheLibraryShowIt() {
    assertThatIOException()
        .isThrownBy(() -> SigningKey.load(Path.of(JWK)))
        .withMessageNotContaining(SECRET)
        .withNoCause();
  }

  @Test
  void norDoesTheCheckOfAPolicyFile() {
    assertThat(PolicyCheck.of("policies: [{confirmed_by: [{d:" + SECRET + "}]}]").refusals())
        .anyMatch(refusal -> refusal.contains("a private key"))
        .noneMatch(refusal -> refusal.contains(SECRET));
  }

  @Test
  void anOrdinaryMissingFileIsStillNamed() {
    Run.of("audit", "checkpoint", "--key", "d:\\deployments\\issuer.jwk", "audit.jsonl")
        .complains("issuer.jwk: no such file");
  }
}
