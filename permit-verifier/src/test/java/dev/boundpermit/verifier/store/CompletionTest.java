package dev.boundpermit.verifier.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Response;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletionTest {
  private static final String VERSION_1 =
      """
      {"version":1,"outcome":"effected","action_id":"t-1","status":201,\
      "headers":{"Content-Type":["application/json"]},"body_base64":"e30=","body_omitted":false}""";

  private final Completion paid = TestReservations.PAID;

  @Test
  void theStoredFormIsFixed() {
    assertThat(paid.encode()).asString(UTF_8).isEqualTo(VERSION_1);
    assertThat(Completion.decode(paid.withoutBody().encode())).isEqualTo(paid.withoutBody());
  }

  @ParameterizedTest
  @CsvSource({
    ":1,:2,format version 2",
    "effected,done,outcome is unknown",
    "action_id,id,missing",
    "false,0,wrong kind",
    "e30=,!,damaged"
  })
  void whatCannotBeReadIsNotGuessed(String right, String wrong, String message) {
    assertThatThrownBy(() -> Completion.decode(VERSION_1.replace(right, wrong).getBytes(UTF_8)))
        .isInstanceOf(ConsumeStoreException.class)
        .hasMessageContaining(message);
  }

  @Test
  void itIsAValue() {
    Completion bare = Completion.nothingDone(Response.of(201, new byte[0]));
    assertThat(paid)
        .hasSameHashCodeAs(Completion.decode(paid.encode()))
        .hasToString("Completion[effected, Response[201, 2 bytes]]")
        .isNotIn(
            Completion.effected("t-2", paid.response()),
            Completion.effected("t-1", bare.response()),
            "paid");
    assertThat(bare)
        .isNotIn(bare.withoutBody(), Completion.effectUnknown(bare.response()))
        .doesNotHaveSameHashCodeAs(paid);
  }

  @Test
  void anActionsIdIsBounded() {
    assertThat(Completion.effected("x".repeat(256), paid.response()).actionId()).isPresent();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Completion.effected("x".repeat(257), paid.response()));
    assertThatIllegalArgumentException().isThrownBy(() -> Completion.effected("", paid.response()));
  }
}
