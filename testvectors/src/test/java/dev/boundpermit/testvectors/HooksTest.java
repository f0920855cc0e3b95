package dev.boundpermit.testvectors;

import static dev.boundpermit.testvectors.Json.array;
import static dev.boundpermit.testvectors.Json.object;
import static dev.boundpermit.testvectors.Setup.CANONICAL;
import static dev.boundpermit.testvectors.Setup.EXP;
import static dev.boundpermit.testvectors.Setup.IAT;
import static dev.boundpermit.testvectors.Setup.NOTE;
import static dev.boundpermit.testvectors.Setup.TRANSFER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.ActionRule;
import dev.boundpermit.verifier.Call;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.Permit;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.StatusCheck;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.Verified;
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
  private final Draft draft = new Draft("hooks").claim("jti", "p-1");

  @Test
  void aHookSeesThePermitTheActionTheRequestAndTheCaller() {
    List<Call> calls = new ArrayList<>();
    Principal caller = () -> "mtls";
    Request request = draft.mandate().type(TRANSFER, "mandate_optional", true).wire().request();
    assertThat(Recipient.of(draft).localPolicy(calls::add).build().verify(request, caller))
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
        .isEqualTo(List.of(Setup.ISSUER, "agent-7", "p-1", IAT, EXP, Set.of(TRANSFER)));
    assertThat(permit.mandate().orElseThrow()).containsEntry("id", "m-1");
    assertThat(permit).hasToString("Permit[\"https://issuer.example\", \"p-1\"]");
  }

  @Test
  void everyLocalPolicyMustAllow() {
    assertThat(
            Recipient.verify(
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
            Recipient.verify(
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
            Recipient.verify(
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
    DecisionVectors.statusChecked(draft).mandate();
    assertThat(Recipient.brief(Recipient.verify(draft, v -> v.statusCheck(call -> null))))
        .isEqualTo("could-not-check status");
    assertThat(
            Recipient.brief(
                Recipient.verify(
                    draft,
                    v ->
                        v.statusCheck(call -> StatusCheck.Status.CURRENT)
                            .mandateEvaluator(call -> null))))
        .isEqualTo("could-not-check mandate");
  }

  @Test
  void evenANullRequestDoesNotThrow() {
    assertThat(Recipient.brief(Recipient.of(draft).build().verify(null)))
        .isEqualTo("could-not-check internal");
  }

  @Test
  void aKeyIsAskedForEachTimeSoThatItCanBeWithdrawn() {
    Map<String, String> directory =
        new HashMap<>(Map.of(Party.AGENT.thumbprint(), Json.write(Party.AGENT.jwk())));
    PermitVerifier verifier =
        Recipient.of(draft.trust("presenter_keys", array()))
            .presenterKeys(lookup -> Optional.ofNullable(directory.get(lookup.thumbprint())))
            .build();
    assertThat(verifier.verify(draft.wire().request())).isInstanceOf(Verified.class);
    directory.clear();
    assertThat(Recipient.brief(verifier.verify(draft.claim("jti", "p-2").wire().request())))
        .isEqualTo("could-not-check presenter-key-directory");
  }

  @Test
  void aKeyUnderWhichAnyoneCanSignIsNotTakenFromTheDirectory() {
    Map<String, Object> identity =
        object("crv", "Ed25519", "kty", "OKP", "x", "AQ" + "A".repeat(41));
    String thumbprint = Bytes.url64(Bytes.sha256(Bytes.utf8(Json.write(identity))));
    byte[] universal = Arrays.copyOf(new byte[] {1}, 64);
    draft
        .claim("cnf jkt", thumbprint)
        .parameter("keyid", thumbprint)
        .sent(w -> w.set("Signature", "sig1=:" + Bytes.base64(universal) + ':'));
    assertThat(
            Recipient.verify(
                draft, v -> v.presenterKeys(lookup -> Optional.of(Json.write(identity)))))
        .asString()
        .contains("could not check (presenter-key-directory)", "small order");
  }

  @Test
  void anOwnRuleGetsTheInflatedBodyAndTheParameters() {
    draft
        .note("", "{\"id\":\"a b\",\"text\":\"<hi/>\"}")
        .type(NOTE, "route", "POST /notes/{id}")
        .target("/notes/a%20b")
        .body(Bytes.gzip("<hi/>"))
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
    assertThat(Recipient.verify(draft, v -> v.actionRule(NOTE, rule))).hasToString("verified");
    draft.sent(w -> w.add("Content-Type", "text/xml"));
    assertThat(Recipient.verify(draft, v -> v.actionRule(NOTE, rule)))
        .asString()
        .contains("step 9", "Content-Type is repeated");
  }

  @Test
  void anOwnRuleCannotTakeAListedQueryParameterFromTheBody() {
    draft.note("draft", "{\"status\":\"draft\"}").type(NOTE, "query", array("status"));
    ActionRule rule =
        source -> Optional.of(Action.of(Map.of("status", new String(source.body(), UTF_8))));
    assertThat(Recipient.verify(draft, v -> v.actionRule(NOTE, rule)))
        .asString()
        .contains("step 9", "the query does not have it");
  }

  @Test
  void anOwnRuleThatFindsNoActionRefuses() {
    assertThat(Recipient.verify(draft, v -> v.actionRule(TRANSFER, source -> Optional.empty())))
        .hasToString("refused at step 9 (action-mismatch): the type's own rule found no action");
    assertThat(
            Recipient.brief(
                Recipient.verify(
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
        .isThrownBy(Recipient.of(draft).actionRule("other", source -> Optional.empty())::build)
        .withMessageContainingAll("actionRule", "other");
  }
}
