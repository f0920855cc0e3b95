package dev.boundpermit.verifier.trust;

import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {route: "GET /a/{x}/c"}, b: {route: "GET /a/b/{y}"}      | neither is the more specific
          {route: "GET /a/{x}"}, b: {route: "GET /a/{y}"}          | neither is the more specific
          {route: "GET /{x}:go/b"}, b: {route: "GET /a:go/{y}"}    | neither is the more specific
          {route: "GET /a/{x}/"}, b: {route: GET /a/7}             | neither is the more specific
          {route: "GET /v{x}"}                                     | "v{x}" is none of these
          {route: "GET /{x}.{y}"}                                  | "{x}.{y}" is none of these
          {route: "GET /a//"}                                      | an empty segment
          {route: GET /a, query: [s], query_lists: [S]}            | "S" is given twice
          {route: GET /a, query: [tenant_id], headers: [Tenant-Id]} | "tenant-id" is given twice
          {route: GET /a, query_lists: [_method]}                  | could change the method
          {route: GET /a, headers: [X-HTTP-Method]}                | could change the method
          {route: GET /a, headers: [Host]}                         | the proxy removes or rewrites it
          {route: GET /a, headers: [X_Forwarded_For]}              | the proxy removes or rewrites it
          {route: GET /a, headers: [AADP-Verified-Subject]}        | the proxy removes or rewrites it
          {route: GET /a, headers: [Authorization]}                | holds credentials
          {route: GET /a, headers: [Cookie]}                       | holds credentials
          {route: GET /a, headers: [Idempotency-Key]}              | carries the permit
          {route: GET /a, headers: ["X-Tenant-Id:"]}               | is not a header's name
          {route: "PUT /a/{id}", body_repeats: [ID]}               | "ID" is not a variable
          {route: "GET /a/{id}", body_repeats: [id]}               | body_repeats needs body: json
          {route: "PUT /a/{id}", body_repeats: [id], body: value}  | body_repeats needs body: json
          {route: "PUT /a/{body}", body: bytes}                    | under the name body
          {route: PUT /a, body: value, query: [Body]}              | under the name body
          {route: PUT /a, content_type: text/plain}                | is not JSON
          {route: PUT /a, body: bytes, content_type: application/json} | content_type needs body: json
          {route: PUT /a, nothing_done: [99]}                      | from 200 to 599, not 99
          {route: PUT /a, nothing_done: [4xx]}                     | an HTTP status, such as 404
          {route: PUT /a, read_only: yes}                          | true or false
          """)
  void aTypeThatCannotWorkIsRefusedWithItsLine(String type, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> trust(type, ""))
        .withMessageContainingAll("line 2", cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {each: lines, max: 1}                          | is not a JSON Pointer
          {at: "", max: 1}                               | is not a JSON Pointer
          {at: /a, nullable: true, max: 1}               | needs optional: true
          {at: /a/*/b, optional: true, max: 1}           | has no wildcard
          {optional: true, max: 1}                       | the setting at is missing
          {each: /a, at: /b}                             | needs min, max or one_of
          {at: /a, action_at: /b, optional: true, max: 1} | has no action_at
          """)
  void soIsSuchALimit(String limit, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> trust("{route: PUT /a}", limit))
        .withMessageContainingAll("line 3", cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {route: PUT /a, body: value}            | at: /discount          | at: /body/discount
          {route: PUT /a, body: value}            | each: /lines, at: /qty | each: /body, at: /qty
          {route: PUT /a, body: bytes}            | at: /body/length       | at: /body/size
          {route: GET /a, query: [limit]}         | at: /limits            | at: /limit
          {route: GET /a, headers: [X-Page-Size]} | at: /X-Page-Size       | at: /x-page-size
          """)
  void anOptionalLimitThatCouldNeverApplyIsRefused(String type, String wrong, String right) {
    Trust mistaken = trust(type, "{optional: true, max: 1, " + wrong + '}');
    Trust mended = trust(type, "{optional: true, max: 1, " + right + '}');
    PermitVerifier.Builder verifier = TestVerifiers.of(new RequestDraft(""));

    assertThatIllegalArgumentException()
        .isThrownBy(verifier.trust(mistaken)::build)
        .withMessageContaining("would never apply, because an action of \"a\" has values only at");
    verifier.trust(mended).build().close();
    verifier.trust(mistaken).actionRule("a", source -> Optional.empty()).build().close();
  }

  @Test
  void aRefusalDoesNotShowAListedHeadersValue() {
    RequestDraft draft =
        new RequestDraft("")
            .note("{\"a\":1}", "{\"a\":2}")
            .type(Baseline.NOTE, "headers", array("X-Api-Key"))
            .field("X-Api-Key", "secret");

    assertThat(TestVerifiers.verify(draft, builder -> builder).toString())
        .contains("not the one that was decided", "\"a\":1", "x-api-key")
        .doesNotContain("secret");
  }

  @Test
  void onlyGetAndHeadAreReadOnlyByDefault() {
    assertThat(
            Stream.of("GET", "HEAD", "DELETE", "POST", "OPTIONS")
                .map(method -> ActionType.builder("a", method + " /a").build().readOnly()))
        .containsExactly(true, true, false, false, false);
  }

  @Test
  void eachSettingChangesTheTrustsVersion() {
    Stream<Trust> types =
        Stream.of(
                "",
                "query: [id2]",
                "query_lists: [id2]",
                "headers: [id2]",
                "body_repeats: [id]",
                "body: value",
                "body: bytes",
                "content_type: application/json",
                "nothing_done: [404]",
                "read_only: true")
            .map(setting -> trust("{route: 'PUT /{id}', " + setting + '}', ""));
    Stream<Trust> limits =
        Stream.of(
                "",
                "optional: true",
                "optional: true, nullable: true",
                "each: /a",
                "each: /b",
                "each: /a, optional: true")
            .map(setting -> trust("{route: 'PUT /{id}'}", "{at: /a, max: 1, " + setting + '}'));

    assertThat(Stream.concat(types, limits).map(Trust::version)).doesNotHaveDuplicates();
    assertThat(trust("{route: GET /a, read_only: true}", "").version())
        .isEqualTo(trust("{route: GET /a}", "").version());
  }

  @Test
  void aRuleOfStepTwelveLimitsEachElementAndOptionalValues() {
    Object limit = object("each", "/lines", "at", "/qty", "optional", true, "max", 10);
    Object rule =
        object(
            "name",
            "cap",
            "version",
            1,
            "mode",
            "enforce",
            "limits",
            object(Baseline.NOTE, array(limit)));

    assertThat(
            Stream.of("[{},{\"qty\":10}]", "[{},{\"qty\":11}]", "[{\"Qty\":11}]")
                .map(lines -> "{\"lines\":" + lines + '}')
                .map(body -> new RequestDraft("").note(body, body).trust("rules", array(rule)))
                .map(TestVerifiers::verdictOf))
        .containsExactly("verified", "refused 12 local-policy", "refused 12 local-policy");
  }

  private static Trust trust(String type, String limit) {
    return Trust.parseYaml(
        """
        audience: api
        action_types: {a: %s}
        issuers: [{issuer: bank, jwks_uri: "https://bank.example/keys", may_grant: {a: [%s]}}]
        """
            .formatted(type, limit));
  }
}
