package dev.boundpermit.decider;

import static dev.boundpermit.decider.DeciderFixture.AGENT;
import static dev.boundpermit.decider.DeciderFixture.refuses;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a caller may do with an action that was permitted, and is not reported yet. */
class PendingActionsTest {
  private static final String WITH_PERMIT = DeciderFixture.with(DeciderFixture.STATUS_CHECKED);

  private final UUID id = UUID.randomUUID();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theKillSwitchWithholdsItAndOnlyARevokedPermitStaysWithheld(boolean hasPermit)
      throws IOException {
    try (DeciderFixture f = new DeciderFixture(hasPermit ? WITH_PERMIT : DeciderFixture.POLICIES)) {
      Decision first = f.decide(f.request(10).id(id));
      assertThat(first.permit().isPresent()).isEqualTo(hasPermit);
      assertThat(first.isWithheld()).isFalse();
      assertThat(f.decide(f.request(10).id(id)).isWithheld()).isFalse();

      f.decider.setKillSwitch(true, "admin");
      Decision stopped = f.decide(f.request(10).id(id));
      assertThat(stopped.kind()).isEqualTo(Decision.Kind.PENDING);
      assertThat(stopped.isWithheld()).isTrue();
      assertThat(stopped.permit()).isEmpty();

      f.decider.setKillSwitch(false, "admin");
      Decision afterwards = f.decide(f.request(10).id(id));
      assertThat(afterwards.isWithheld()).isEqualTo(hasPermit);
      assertThat(afterwards.permit()).isEmpty();
    }
  }

  @Test
  void aReportUnderAnotherRequestIdChangesNothing() throws IOException {
    try (DeciderFixture f = new DeciderFixture(DeciderFixture.POLICIES)) {
      Report report = Report.of(f.decide(f.request(10).id(id)).id(), Report.Outcome.FAILURE);
      List<String> rows = f.kinds();
      Report ofAnother =
          report
              .withRequestId(UUID.randomUUID())
              .withNoEffect()
              .withPayload(Map.of())
              .withError("refused")
              .withConfirmation("a.b.c");
      refuses(
          DeciderException.Kind.NOT_FOUND,
          "another request id",
          () -> f.decider.report(AGENT, ofAnother));
      assertThat(f.kinds()).isEqualTo(rows);

      assertThat(f.decider.report(AGENT, report.withRequestId(id).withNoEffect()).kind())
          .isEqualTo(Decision.Kind.FAILED);
      assertThat(f.kinds()).contains("reservation_released");
      f.assertConsistent();
    }
  }
}
