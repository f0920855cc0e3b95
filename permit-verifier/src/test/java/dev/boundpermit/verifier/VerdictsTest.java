package dev.boundpermit.verifier;

import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class VerdictsTest {
  private static final Response CREATED = Response.json(201, "{}");

  private final RequestDraft draft = new RequestDraft("verdicts");
  private final Request request = draft.wire().request();
  private final PermitVerifier verifier = TestVerifiers.of(draft).build();

  @ParameterizedTest
  @EnumSource
  void aRepeatGetsWhatWasStoredAndItIsStoredOnce(Outcome outcome) {
    Verified verified = (Verified) verifier.verify(request);
    assertThat(verified.actionType()).isEqualTo(TRANSFER);
    assertThat(verified.action().string("payee")).isEqualTo("webshop");
    assertThat(verified.conclusion()).isEmpty();
    Conclusion stored =
        switch (outcome) {
          case EFFECTED -> verified.effected("t-1", CREATED);
          case NOTHING_DONE -> verified.nothingDone(CREATED);
          case EFFECT_UNKNOWN -> verified.effectUnknown(CREATED);
        };
    assertThat(stored.outcome()).isEqualTo(outcome);
    assertThatIllegalStateException().isThrownBy(() -> verified.effected("t-2", CREATED));
    Repeat repeat = (Repeat) verifier.verify(request);
    assertThat(repeat).hasToString("repeat");
    assertThat(repeat.completion().outcome()).isEqualTo(outcome);
    assertThat(verified.conclusion()).containsSame(stored);
    assertThat(stored.response()).isEqualTo(CREATED);
    assertThat(stored.storeFailure()).isEmpty();
    assertThat(repeat.response()).isEqualTo(CREATED);
    assertThat(repeat.markedResponse())
        .isEqualTo(CREATED.withHeader("Idempotent-Replayed", "true"));
    assertThat(repeat.permit().id()).isEqualTo(verified.permit().id());
  }

  @Test
  void aResultThatOneThreadGaveIsSeenByAnother() {
    Verified verified = (Verified) verifier.verify(request);
    assertThat(verified.conclusion()).isEmpty();
    Conclusion given = verified.effected("t-1", CREATED);
    assertThat(CompletableFuture.supplyAsync(() -> verified.conclusion().orElseThrow()))
        .succeedsWithin(Duration.ofSeconds(30))
        .isSameAs(given);
  }

  /** Stores hold both hashes. With another key a used permit would be new after an upgrade. */
  @Test
  void aRecordsKeyAndFingerprintNeverChange() {
    RequestDraft valid = new RequestDraft("valid").claim("jti", "p-0001");
    ConsumeStore store = MemoryConsumeStore.create();
    assertThat(TestVerifiers.of(valid).store(store).build().verify(valid.wire().request()))
        .isInstanceOf(Verified.class);
    Instant now = Instant.ofEpochSecond(Baseline.NOW);

    Reservation again =
        Reservation.builder(Baseline.ISSUER, "p-0001")
            .fingerprint("")
            .expiresAt(now)
            .reservedAt(now)
            .build();

    assertThat(again.key())
        .isEqualTo("1bab4264e1428b4ec276f4dd6767b8f6fcfb25778d8beb9ef4f1e661edb33567");
    assertThat(store.reserve(again))
        .isEqualTo(
            new ReserveResult.Open(
                "102f091b5c926ca2768bfde14b37ffacfad4d9cd253089fe57f2292d31e7a9bc"));
  }

  @Test
  void aRefusalIsAProblemThatShowsNoLimit() {
    Refused refused = (Refused) verifier.verify(draft.entry("amount_eur", "5000").wire().request());
    assertThat(refused.detail()).contains("/amount_eur");
    assertThat(refused.expected()).contains("an amount from 0.01 up to 1000.00");
    assertThat(refused.found()).contains("\"5000\"");
    assertThat(refused.signatureBase()).isEmpty();
    assertThat(refused.response())
        .isEqualTo(problem(403, "Forbidden", "\"step\":6,\"reason\":\"issuer-out-of-scope\""));
  }

  @Test
  void onlyARetryableConflictSaysWhenToRetry() {
    assertThat(verifier.verify(request)).isInstanceOf(Verified.class);
    String conflict = "\"step\":13,\"reason\":\"idempotency-conflict\",\"retryable\":";
    assertThat(((Refused) verifier.verify(request)).response())
        .isEqualTo(problem(409, "Conflict", conflict + true).withHeader("Retry-After", "1"));
    assertThat(((Refused) verifier.verify(draft.body(CANONICAL).wire().request())).response())
        .isEqualTo(problem(409, "Conflict", conflict + false));
  }

  @Test
  void aFullStoreIsCouldNotCheckAndShowsNoException() {
    PermitVerifier small =
        TestVerifiers.of(draft).store(MemoryConsumeStore.withCapacity(1)).build();
    assertThat(small.verify(request)).isInstanceOf(Verified.class);
    CouldNotCheck unchecked =
        (CouldNotCheck) small.verify(new RequestDraft("other").wire().request());
    assertThat(unchecked.detail()).startsWith("the memory store is full");
    assertThat(unchecked.response())
        .isEqualTo(
            problem(503, "Service Unavailable", "\"dependency\":\"consume-store\"")
                .withHeader("Retry-After", "1"));
  }

  @Test
  void stepEightGivesTheSignatureBase() {
    draft.presenter = TestKey.UNTRUSTED;
    assertThat(((Refused) verifier.verify(draft.wire().request())).signatureBase())
        .contains(draft.signatureBase(draft.wire()));
  }

  @Test
  void theOperatorIsToldWhatToLookAt() {
    tells(
        d -> d.note("{\"a\":1.50}", "{\"a\":\"1.50\"}"), "it would match with decimals: strings;");
    tells(
        d -> d.note("{\"a\":1.50}", "{\"a\":1.5}").type(NOTE, "decimals", "strings"),
        "it would match with decimals: numbers;");
    tells(
        d -> d.note("{\"a\":0.10000000000000000001}", "{\"a\":\"0.10000000000000000001\"}"),
        "it would match with decimals: strings");
    tells(d -> d.note("{\"a\":1.50}", "{}"), "that was decided; expected");
    tells(d -> d.target("/v1/refunds"), "expected POST /v1/transfers, found POST /v1/refunds");
    tells(d -> d.header("kid", "k2"), "expected one of [\"k1\"], found \"k2\"");
    tells(d -> d.issuer = TestKey.UNTRUSTED, TestKey.ISSUER.thumbprint());
    tells(d -> d.at(EXP + 61), "(it is 1790000121, and the skew is 60 s)");
    tells(d -> d.entry("amount_eur", ABSENT), "found no value");
    tells(d -> d.signed(w -> w.remove("Content-Digest")), "found no sha-256 member");
    tells(d -> d.signed(w -> w.remove("Idempotency-Key")), "found none");
    tells(d -> d.parameter("keyid", "k9"), "found \"k9\"");
    tells(d -> d.parameter("created", 1), "from 1789999940 to 1790000065, found 1");
    tells(d -> d.parameter("expires", 1), "from 1789999945, found 1");
  }

  private static void tells(Consumer<RequestDraft> change, String words) {
    RequestDraft changed = new RequestDraft("details");
    change.accept(changed);
    assertThat(TestVerifiers.verify(changed, settings -> settings)).asString().contains(words);
  }

  private static Response problem(int status, String title, String members) {
    return Response.of(
            status,
            Encodings.utf8(
                "{\"title\":\"" + title + "\",\"status\":" + status + ',' + members + '}'))
        .withHeader("Content-Type", "application/problem+json");
  }
}
