package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Request;
import dev.boundpermit.fixtures.OrdersApi;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.Admission;
import dev.boundpermit.verifier.http.IncomingRequest;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.http.VerifiedCall;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the gate does that no adapter's own test shows. */
@Tag("once")
class GateTest {
  private final OrdersApi api = new OrdersApi();
  private final PermitVerifier verifier = api.verifier(MemoryConsumeStore.create()).build();
  private final PermitGate gate = PermitGate.builder(verifier).build();

  @AfterEach
  void close() {
    verifier.close();
  }

  @Test
  void aCallThatIsClosedWithNoConclusionIsUnknown() {
    VerifiedCall call = admit(api.post("/orders", "{}"));
    call.failedBeforeHandler();
    call.close();
    assertThat(outcomeOf(call)).isEqualTo(Outcome.EFFECT_UNKNOWN);
  }

  @ParameterizedTest
  @CsvSource({
    "400,false,NOTHING_DONE",
    "400,true,EFFECT_UNKNOWN",
    "500,false,EFFECT_UNKNOWN",
    "302,false,EFFECT_UNKNOWN",
    "200,false,EFFECTED"
  })
  void aFailureBeforeTheHandlerCountsOnlyWithAClientErrorAndNoOtherDispatch(
      int status, boolean dispatched, Outcome outcome) {
    try (VerifiedCall call = admit(api.post("/orders", "{}"))) {
      if (dispatched) {
        call.handlerMayHaveRun();
      }
      call.failedBeforeHandler();
      assertThat(call.conclude(status, Map.of()).status()).isEqualTo(status);
      assertThat(outcomeOf(call)).isEqualTo(outcome);
    }
  }

  @Test
  void noOperatorIsCalledForARead() {
    VerifiedCall read = admit(api.request("GET", "/orders/7", "application/json", new byte[0]));
    VerifiedCall write = admit(api.post("/orders", "{}"));
    PrintStream err = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      read.close();
      write.close();
    } finally {
      System.setErr(err);
    }
    assertThat(outcomeOf(read)).isEqualTo(Outcome.EFFECT_UNKNOWN);
    assertThat(log.toString(UTF_8))
        .contains(write.verified().permit() + " is unknown; an operator")
        .doesNotContain(read.verified().permit().toString());
  }

  @Test
  void aReportHandsOnABodyPastTheLimitWhole() throws IOException {
    byte[] body = new byte[2 << 20];
    new Random(16).nextBytes(body);
    Request head = api.post("/orders", "{}").field("Transfer-Encoding", "chunked").request();
    try (Admission admission =
        PermitGate.builder(verifier)
            .reportOnly(true)
            .build()
            .admit(IncomingRequest.of(head, null), new ByteArrayInputStream(body))) {
      assertThat(Arrays.equals(((Admission.Unchecked) admission).body().readAllBytes(), body))
          .isTrue();
    }
  }

  private VerifiedCall admit(PermitRequest order) {
    Request request = order.request();
    return (VerifiedCall)
        gate.admit(IncomingRequest.of(request, null), new ByteArrayInputStream(request.body()));
  }

  private static Outcome outcomeOf(VerifiedCall call) {
    return call.verified().conclusion().orElseThrow().outcome();
  }
}
