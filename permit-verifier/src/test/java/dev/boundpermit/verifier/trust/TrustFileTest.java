package dev.boundpermit.verifier.trust;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.nimbusds.jose.jwk.JWK;
import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.key.SigningKey;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrustFileTest {
  private static final SigningKey KEY = SigningKey.generate().withKeyId("k1");
  private static final String JWK = KEY.verificationKey().toJwk();
  private static final String YAML =
      """
      audience: https://payments.example
      clock_skew_seconds: 30
      action_types:
        pay/1:
          route: POST /accounts/{account}/pay
          query: [memo]
          body: form
          decimals: strings
          max_lifetime_seconds: 90
          mandate_optional: true
          allow_type_member: true
        note/1: {route: POST /notes}
      issuers:
        - issuer: bank
          keys: [JWK]
          not_after: 2030-01-01T01:00:00+01:00
          min_currentness: status-checked
          status_uri_prefix: https://bank.example/status/
          status_max_age_seconds: 10
          may_grant:
            pay/1:
              - {at: /amount, min: 0.10000000000000000001, max: "1000.00", action_at: /sum}
              - {at: /country, one_of: [NO, SE]}
              - {at: /fee, max: 5}
              - {at: /age, min: 18}
      presenter_keys: [JWK]
      """
          .replace("JWK", JWK);
  private static final String JSON =
      """
      {
        "audience": "api",
        "action_types": {"pay": {"route": "POST /pay", "mandate_optional": false}},
        "issuers": [{"issuer": "bank", "jwks_uri": "http://127.0.0.1:1/keys", "may_grant": {"pay": []}}]
      }
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"a\u00a0b", "\u201eAcme\u201c GmbH", "<<", "1:30", "off"})
  void aChoiceIsFreeText(String choice) {
    Trust trust = Trust.parseYaml("$schema:\n" + YAML.replace("[NO, SE]", '[' + choice + ']'));
    assertThat(trust.issuers().get("bank").mayGrant().get("pay/1"))
        .anyMatch(limit -> limit.allows(choice));
  }

  @Test
  void aLongListIsLimitedOnlyByTheSizeOfTheFile() {
    assertThat(
            Trust.parseYaml(YAML.replace("[NO, SE]", '[' + "a,".repeat(310_000) + "b]")).issuers())
        .containsKey("bank");
  }

  @Test
  void aNoBreakSpaceInAValueIsNamed() {
    assertThatThrownBy(() -> Trust.parseYaml("audience: api\u00a0\naction_types: {}\nissuers: []"))
        .hasMessageContainingAll("line 1", "no-break space");
  }

  @Test
  void aControlCharacterIsReportedOnItsLine() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Trust.parseYaml("a: b\r\n\r\nc: \1"))
        .withMessageStartingWith("line 3: ");
  }

  @Test
  void everySettingIsRead() {
    Trust trust = Trust.parseYaml(YAML);
    assertThat(trust.audience()).isEqualTo("https://payments.example");
    assertThat(trust.clockSkew()).hasSeconds(30);
    assertThat(trust.presenterKeys()).containsOnlyKeys(KEY.verificationKey().thumbprint());
    assertThat(settings(trust.actionTypes().get("pay/1")))
        .isEqualTo("[POST /accounts/{account}/pay, [memo], FORM, STRINGS, PT1M30S, true, true]");
    assertThat(settings(trust.actionTypes().get("note/1")))
        .isEqualTo("[POST /notes, [], JSON, NUMBERS, PT2M, false, false]");
    TrustedIssuer bank = trust.issuers().get("bank");
    assertThat(bank.keys()).containsExactly(KEY.verificationKey());
    assertThat(bank.notAfter()).contains(Instant.parse("2030-01-01T00:00:00Z"));
    assertThat(bank.minCurrentness()).isEqualTo(Currentness.STATUS_CHECKED);
    assertThat(bank.statusUriPrefix()).contains(URI.create("https://bank.example/status/"));
    assertThat(bank.statusMaxAge()).hasSeconds(10);
    assertThat(bank.mayGrant().get("pay/1"))
        .map(limit -> limit.at() + ' ' + limit.actionAt() + ' ' + limit)
        .containsExactly(
            "/amount /sum an amount from 0.10000000000000000001 up to 1000.00",
            "/country /country one of [\"NO\",\"SE\"]",
            "/fee /fee an amount from 0 up to 5",
            "/age /age an amount from 18");
  }

  @ParameterizedTest
  @ValueSource(strings = {"trust.yaml", "trust.YML", "trust.json", "trust"})
  void aFileWorksAsPeopleSaveIt(String name) throws IOException {
    String text = name.matches("(?i).*ml") ? YAML : JSON;
    Path file =
        Files.writeString(folder.resolve(name), "\uFEFF\r\n" + text.replace("\n", " \r\n\r\n"));
    assertThat(Trust.load(file).issuers()).containsOnlyKeys("bank");
  }

  @Test
  void aComplaintNamesTheFileThePlaceAndTheCause() throws IOException {
    Path file = Files.writeString(folder.resolve("trust.yaml"), YAML.replace("one_of", "oneof"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Trust.load(file))
        .withMessage(
            file
                + ": line 23, issuers[0].may_grant[\"pay/1\"][1].oneof: unknown setting \"oneof\"; here there may be at, action_at, each, optional, nullable, min, max, one_of");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      audience:               | audiences:              | line 1, audiences: unknown setting
      query:                  | querys:                 | line 6, action_types["pay/1"].querys: unknown setting
      not_after               | notafter                | line 16, issuers[0].notafter: unknown setting
      https://payments.example | ""                     | audience: the audience must not be empty
      https://payments.example | 7                      | audience: expected a string
      https://payments.example | ~                      | audience: expected a string
      skew_seconds: 30        | skew_seconds: 61        | clock_skew_seconds: the clock skew must be a whole number of seconds from 0 to 60
      skew_seconds: 30        | skew_seconds: 1.5       | expected a whole number of seconds
      skew_seconds: 30        | skew_seconds: 9223372036854775808 | expected a whole number of seconds
      skew_seconds: 30        | skew_seconds: 030       | line 2, clock_skew_seconds
      lifetime_seconds: 90    | lifetime_seconds: 3601  | from 1 to 3600
      age_seconds: 10         | age_seconds: 0          | from 1 to 3600
      body: form              | body: xml               | body: expected json or form
      body: form              | query: []               | line 7, action_types["pay/1"]: "query" is given twice
      optional: true          | optional: yes           | expected true or false
      [memo]                  | memo                    | query: expected a list
      [memo]                  | [Account]               | "Account" is given twice
      [memo]                  | [_method]               | could change the method
      [memo]                  | [""]                    | must not be empty
      {route: POST /notes}    | {}                      | the setting route is missing
      {route: POST /notes}    | []                      | expected an object
      POST /notes             | post /notes             | route: a route is an upper-case method
      POST /notes             | POST /notes//            | an empty segment
      POST /notes             | "POST /a{b}"            | is none of these
      POST /notes             | "POST /{a}/{A}"         | "A" is given twice
      POST /notes             | "POST /accounts/me/{x}" | line 12, action_types["note/1"]: the routes of "pay/1" and "note/1" can match the same request
      issuer: bank            | issuer: ""              | name must not be empty
      01:00:00+01:00          | 01:00:00                | expected a time with its zone
      https://bank.example    | http://bank.example     | must be an https URL
      https://bank.example    | ftp://localhost         | must be an https URL
      https://bank.example    | https://me@bank.example | must be an https URL
      https://bank.example    | https://bank.example/#  | must be an https URL
      https://bank.example    | https:                  | must be an https URL
      https://bank.example    | https://bank example    | expected a URL
      status_uri_prefix       | jwks_uri                | needs keys or a jwks_uri, and not both
      '      pay/1:'          | '      pay/2:'          | line 21, issuers[0].may_grant["pay/2"]: an issuer may grant "pay/2", which is not one
      "1000.00"               | "+5"                    | max: expected an amount
      "1000.00"               | 0.1                     | min is above max
      at: /fee                | at: fee                 | is not a JSON Pointer
      at: /sum                | at: /~2                 | is not a JSON Pointer
      ', max: 5'              | ''                      | a limit needs min, max or one_of
      [NO, SE]                | []                      | at least one choice
      [NO, SE]                | *codes                  | aliases and tags are not supported
      [NO, SE]                | !!set {}                | aliases and tags are not supported
      [NO, SE]                | [NO, SE                 | line 23: not valid YAML: expected ',' or ']'
      """)
  void aWrongSettingIsNamed(String right, String wrong, String message) {
    assertThat(YAML).contains(right);
    refuses(() -> Trust.parseYaml(YAML.replace(right, wrong)), message);
  }

  @Test
  void unsoundKeysAreRefusedInEitherPlace() {
    String identity = "{\"kty\":\"OKP\",\"crv\":\"Ed25519\",\"x\":\"AQ" + "A".repeat(41) + "\"}";
    for (String place : List.of(" keys: [", "presenter_keys: [")) {
      Map.of(
              identity,
              "small order",
              KEY.toPrivateJwk(),
              "this is a private key",
              JWK.replace("Ed25519", "X25519"),
              "X25519")
          .forEach(
              (key, message) ->
                  refuses(
                      () -> Trust.parseYaml(YAML.replace(place + JWK, place + key)),
                      "keys[0]: ",
                      message));
    }
    refuses(
        () -> Trust.parseYaml(YAML.replace(JWK, JWK + ',' + JWK)),
        "keys[1]: two keys have the kid \"k1\"");
    refuses(() -> Trust.parseYaml(YAML.replace(JWK, "")), "needs keys or a jwks_uri");
  }

  @Test
  void aKeyMayBeWebCryptosJwkOrPem() throws GeneralSecurityException {
    byte[] der = KeyPairGenerator.getInstance("Ed25519").generateKeyPair().getPublic().getEncoded();
    String pem =
        "\"-----BEGIN PUBLIC KEY-----\\n"
            + Base64.getEncoder().encodeToString(der)
            + "\\n-----END PUBLIC KEY-----\"";
    String webCrypto = JWK.replace("{", "{\"ext\":true,\"key_ops\":[\"verify\"],");
    assertThat(Trust.parseYaml(YAML.replace(JWK, pem + ',' + webCrypto)).presenterKeys())
        .hasSize(2);
  }

  @Test
  void aDocumentThatIsNoTrustIsRefused() {
    refuses(() -> Trust.parseYaml("# nothing\n"), "there are no settings");
    refuses(() -> Trust.parseYaml(YAML + "---\na: b"), "line 28: there is a second document");
    refuses(() -> Trust.parseJson(YAML), "line 1", "a YAML file's name ends in .yaml");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Trust.parseJson(JSON.replace("\"api\",", "\"api\"")))
        .withMessageStartingWith("line 3, column 4: not valid JSON")
        .withMessageNotContaining("YAML");
    refuses(
        () -> Trust.parseJson(JSON.replaceFirst("(\\{\"issuer\".*)]", "$1, $1]")),
        "issuers[1]: the issuer \"bank\" is given twice");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          limit: {}, limits: {pay: [{at: /a, max: 1}]}        | limit
          limits: {pay: [{at: /a, action_at: /b, max: 1}]}    | action_at
          limits: {pya: [{at: /a, max: 1}]}                   | not one of the action types
          """)
  void nothingInARuleIsSilentlyIgnored(String settings, String named) {
    String yaml =
        "{audience: api, action_types: {pay: {route: POST /pay}}, issuers: [],"
            + " rules: [{name: cap, version: '1', mode: enforce, %s}]}";

    assertThat(Trust.parseYaml(yaml.formatted("limits: {pay: [{at: /a, max: 1}]}")).rules())
        .hasSize(1);
    refuses(() -> Trust.parseYaml(yaml.formatted(settings)), "rules[0]", named);
  }

  @Test
  void sizeAndNestingAreLimited() {
    String largest = JSON + " ".repeat(3 * 1024 * 1024 - JSON.length());
    assertThat(Trust.parseJson(largest).actionTypes().get("pay").mandateOptional()).isFalse();
    refuses(() -> Trust.parseJson(largest + ' '), "longer than 3145728");
    refuses(() -> Trust.parseJson("[".repeat(64) + "]".repeat(64)), "expected an object");
    refuses(() -> Trust.parseJson("[".repeat(65)), "nested deeper than 64");
    refuses(() -> Trust.parseJson("{\"a\":".repeat(65) + '1'), "nested deeper than 64");
  }

  private static String settings(ActionType type) {
    return List.of(
            type.route(),
            type.query(),
            type.body(),
            type.decimals(),
            type.maxLifetime(),
            type.mandateOptional(),
            type.allowTypeMember())
        .toString();
  }

  private static void refuses(Supplier<Trust> load, String... words) {
    assertThat(catchThrowable(load::get))
        .isInstanceOf(IllegalArgumentException.class)
        .message()
        .hasLineCount(1)
        .contains(words);
  }
}
