package dev.boundpermit.core.internal.body;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.body.FairShare.Shortage;
import org.junit.jupiter.api.Test;

class FairShareTest {
  private final FairShare whole = new FairShare(1000);

  @Test
  void whatCanNeverBeGrantedIsToldApart() {
    assertThat(whole.claim("a").resize(401)).isEqualTo(Shortage.TOO_LARGE);
    assertThat(whole.claim("a").resize(400)).isNull();
  }

  @Test
  void oneCallerCannotKeepASecondFromAFullShare() {
    assertThat(takeAll("a")).isEqualTo(400);
    assertThat(whole.claim("a").resize(1)).isEqualTo(Shortage.SHARE_IN_USE);
    assertThat(whole.claim("b").resize(400)).isNull();
    assertThat(whole.claim("c").resize(400)).isEqualTo(Shortage.BUSY);
  }

  @Test
  void eachFurtherCallerLeavesSomethingForTheNext() {
    assertThat(new int[] {takeAll("a"), takeAll("b"), takeAll("c"), takeAll("d"), takeAll("e")})
        .containsExactly(400, 400, 133, 44, 15);
  }

  @Test
  void aClaimGivesBackWhatItHeldOnce() {
    FairShare.Claim claim = whole.claim("a");
    assertThat(claim.resize(300)).isNull();
    assertThat(claim.resize(500)).isEqualTo(Shortage.TOO_LARGE);
    claim.close();
    claim.close();
    assertThat(new int[] {takeAll("a"), takeAll("b"), takeAll("c")}).containsExactly(400, 400, 133);
  }

  private int takeAll(String caller) {
    int taken = 0;
    while (whole.claim(caller).resize(1) == null) {
      taken++;
    }
    return taken;
  }
}
