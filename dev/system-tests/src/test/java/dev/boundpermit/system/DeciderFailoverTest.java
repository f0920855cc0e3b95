package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.TcpForwarder;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A running decider whose PostgreSQL fails over to a real replica. */
@NeedsServers
@Tag("once")
class DeciderFailoverTest extends StoreLossFixture {
  private PostgresServer primary;
  private TcpForwarder name;
  private HikariDataSource pool;
  private Decider decider;
  private long approval;

  @BeforeEach
  void grant() throws IOException {
    primary = closing(PostgresServer.started());
    name = closing(new TcpForwarder(primary));
    pool = pool(name.url());
    decider =
        closing(
            Decider.builder()
                .policies(
                    PolicySet.parse("policies: [{action_type: pay, tier: 3, dry_run: false}]"))
                .postgres(pool));
    approval = resume().id();
    decider.approvals().grant(approval, "admin");
  }

  @Test
  void aGrantThatWasUsedInLostRowsIsNotUsedAgain() throws Exception {
    PostgresServer replica = closing(primary.laggingReplica());
    assertThat(resume().kind()).isEqualTo(Decision.Kind.PERMITTED);
    failOverTo(replica);
    assertThat(resume().reason()).isEqualTo(Reason.KILL_SWITCH);
    assertThat(decider.approvals().get(approval).state()).isEqualTo(Approval.State.DENIED);

    decider.setKillSwitch(false, "admin");
    assertThat(resume().reason()).isEqualTo(Reason.APPROVAL_DENIED);
    assertThat(LedgerVerifier.of(List.of()).verify(decider.ledger()).fault()).isEmpty();
  }

  @Test
  void anIdleNodeNoticesTheLossToo() throws Exception {
    PostgresServer replica = closing(primary.laggingReplica());
    assertThat(resume().kind()).isEqualTo(Decision.Kind.PERMITTED);
    failOverTo(replica);
    decider.settleOverdue();
    assertThat(decider.killSwitch()).isTrue();
  }

  @Test
  void aFailoverThatLosesNothingStopsNothing() throws Exception {
    failOverTo(closing(primary.laggingReplica()));
    assertThat(resume().kind()).isEqualTo(Decision.Kind.PERMITTED);
  }

  private void failOverTo(PostgresServer replica) throws Exception {
    replica.promote();
    name.leadTo(replica);
    pool.getHikariPoolMXBean().softEvictConnections();
  }

  private Decision resume() {
    return decider.decide(
        Caller.named("agent"), ActionRequest.builder("pay").approval(approval).build());
  }
}
