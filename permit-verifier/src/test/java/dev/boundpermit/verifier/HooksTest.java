package dev.boundpermit.verifier;

import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.IAT;
import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.testing.TestVerifiers;
import dev.boundpermit.verifier.trust.Trust;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HooksTest {
  private final RequestDraft draft = new RequestDraft("hooks").claim("jti", "p-1");

  @Test
  void aHookSeesThePermitTheActionTheRequestAndTheCaller() {
    List<Call> calls = new ArrayList<>();
    Principal caller = () -> "mtls";
    Request request = draft.mandate().type(TRANSFER, "mandate_optional", true).wire().request();
    assertThat(TestVerifiers.of(draft).localPolicy(calls::add).build().verify(request, caller))
        .isInstanceOf(Verified.class);
    Call call = calls.get(0);
    assertThat(call.principal()).contains(caller);
    assertThat(call.request()).isSameAs(request);
    assertThat(call.actionType()).isEqualTo(TRANSFER);
    assertThat(call.action().toJson()).isEqualTo(CANONICAL);
    Permit permit = call.permit();
    assertThat(
            List.of(
                permit.issuer(),
                permit.subject(),
                permit.id(),
                permit.issuedAt().getEpochSecond(),
                permit.expiresAt().getEpochSecond(),
                permit.types()))
        .isEqualTo(List.of(Baseline.ISSUER, "agent-7", "p-1", IAT, EXP, Set.of(TRANSFER)));
    assertThat(permit.mandate().orElseThrow()).containsEntry("id", "m-1");
    assertThat(permit).hasToString("Permit[\"https://issuer.example\", \"p-1\"]");
  }

  @Test
  void everyLocalPolicyMustAllow() {
    assertThat(
            TestVerifiers.verify(
                draft,
                v ->
                    v.localPolicy(call -> true)
                        .localPolicy(call -> false)
                        .localPolicy(call -> true)))
        .hasToString(
            "refused at step 12 (local-policy): the rule local-policy-2 objects: not allowed");
  }

  @Test
  void whateverAHookThrowsIsCouldNotCheck() {
    Error error = new StackOverflowError("secret\n");
    CouldNotCheck unchecked =
        (CouldNotCheck)
            TestVerifiers.verify(
                draft,
                v ->
                    v.localPolicy(
                        call -> {
                          throw error;
                        }));
    assertThat(unchecked.step()).contains(Step.POLICY);
    assertThat(unchecked.cause()).contains(error);
    assertThat(unchecked.detail()).isEqualTo("java.lang.StackOverflowError: secret\\u000a");
    assertThat(unchecked).hasToString("could not check (local-policy): " + unchecked.detail());
    assertThat(Thread.interrupted()).isFalse();
    assertThat(
            TestVerifiers.verify(
                draft,
                v ->
                    v.localPolicy(
                        call -> {
                          throw new InterruptedException();
                        })))
        .isInstanceOf(CouldNotCheck.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  @SuppressWarnings("NullOptional")
  void aHookThatAnswersNullIsCouldNotCheck() {
    draft.statusChecked().mandate();
    assertThat(TestVerifiers.brief(TestVerifiers.verify(draft, v -> v.statusCheck(call -> null))))
        .isEqualTo("could-not-check status");
    assertThat(
            TestVerifiers.brief(
                TestVerifiers.verify(
                    draft,
                    v ->
                        v.statusCheck(call -> StatusCheck.Status.CURRENT)
                            .mandateEvaluator(call -> null))))
        .isEqualTo("could-not-check mandate");
  }

  @Test
  void evenANullRequestDoesNotThrow() {
    assertThat(TestVerifiers.brief(TestVerifiers.of(draft).build().verify(null)))
        .isEqualTo("could-not-check internal");
  }

  @Test
  void aKeyIsAskedForEachTimeSoThatItCanBeWithdrawn() {
    Map<String, String> directory =
        new HashMap<>(Map.of(TestKey.AGENT.thumbprint(), JsonTrees.write(TestKey.AGENT.jwk())));
    PermitVerifier verifier =
        TestVerifiers.of(draft.trust("presenter_keys", array()))
            .presenterKeys(lookup -> Optional.ofNullable(directory.get(lookup.thumbprint())))
            .build();
    assertThat(verifier.verify(draft.wire().request())).isInstanceOf(Verified.class);
    directory.clear();
    assertThat(TestVerifiers.brief(verifier.verify(draft.claim("jti", "p-2").wire().request())))
        .isEqualTo("could-not-check presenter-key-directory");
  }

  @Test
  void aKeyUnderWhichAnyoneCanSignIsNotTakenFromTheDirectory() {
    Map<String, Object> identity =
        object("crv", "Ed25519", "kty", "OKP", "x", "AQ" + "A".repeat(41));
    String thumbprint =
        Encodings.url64(Encodings.sha256(Encodings.utf8(JsonTrees.write(identity))));
    byte[] universal = Arrays.copyOf(new byte[] {1}, 64);
    draft
        .claim("cnf jkt", thumbprint)
        .parameter("keyid", thumbprint)
        .sent(w -> w.set("Signature", "sig1=:" + Encodings.base64(universal) + ':'));
    assertThat(
            TestVerifiers.verify(
                draft, v -> v.presenterKeys(lookup -> Optional.of(JsonTrees.write(identity)))))
        .asString()
        .contains("could not check (presenter-key-directory)", "small order");
  }

  @Test
  void anOwnRuleGetsTheInflatedBodyAndTheParameters() {
    draft
        .note("", "{\"id\":\"a b\",\"text\":\"<hi/>\"}")
        .type(NOTE, "route", "POST /notes/{id}")
        .target("/notes/a%20b")
        .body(Encodings.gzip("<hi/>"))
        .field("Content-Encoding", "gzip")
        .field("Content-Type", "text/xml");
    ActionRule rule =
        source ->
            Optional.of(
                Action.of(
                    Map.of(
                        "id",
                        source.parameters().get("id"),
                        "text",
                        new String(source.body(), UTF_8))));
    assertThat(TestVerifiers.verify(draft, v -> v.actionRule(NOTE, rule))).hasToString("verified");
    draft.sent(w -> w.add("Content-Type", "text/xml"));
    assertThat(TestVerifiers.verify(draft, v -> v.actionRule(NOTE, rule)))
        .asString()
        .contains("step 9", "Content-Type is repeated");
  }

  @Test
  void anOwnRuleCannotTakeAListedQueryParameterFromTheBody() {
    draft.note("draft", "{\"status\":\"draft\"}").type(NOTE, "query", array("status"));
    ActionRule rule =
        source -> Optional.of(Action.of(Map.of("status", new String(source.body(), UTF_8))));
    assertThat(TestVerifiers.verify(draft, v -> v.actionRule(NOTE, rule)))
        .asString()
        .contains("step 9", "the query does not have it");
  }

  @Test
  void anOwnRuleThatFindsNoActionRefuses() {
    assertThat(TestVerifiers.verify(draft, v -> v.actionRule(TRANSFER, source -> Optional.empty())))
        .hasToString("refused at step 9 (action-mismatch): the type's own rule found no action");
    assertThat(
            TestVerifiers.brief(
                TestVerifiers.verify(
                    draft, v -> v.actionRule(TRANSFER, source -> Optional.of(Action.parse("["))))))
        .isEqualTo("refused 9 action-mismatch");
  }

  @Test
  void wrongConfigurationFailsInBuild() {
    assertThatIllegalStateException()
        .isThrownBy(PermitVerifier.builder()::build)
        .withMessageStartingWith("trust");
    assertThatIllegalStateException()
        .isThrownBy(PermitVerifier.builder().trust(Trust.builder("api").build())::build)
        .withMessageStartingWith("store");
    assertThatIllegalStateException()
        .isThrownBy(TestVerifiers.of(draft).actionRule("other", source -> Optional.empty())::build)
        .withMessageContainingAll("actionRule", "other");
  }
}
