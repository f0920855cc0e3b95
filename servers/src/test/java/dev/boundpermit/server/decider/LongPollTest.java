package dev.boundpermit.server.decider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.decider.Routes.RouteResponse;
import dev.boundpermit.server.log.RequestLogEntry;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A call that waits for an approval's answer. The test gives it its second turn. */
class LongPollTest implements Routes.Call {
  private final Caller agent = Caller.named("agent");
  private final CompletableFuture<Supplier<RouteResponse>> queued = new CompletableFuture<>();
  private final Decider decider;
  private final ApprovalRoutes routes;
  private final long id;

  LongPollTest(@TempDir Path folder) {
    decider =
        Decider.builder()
            .policies(PolicySet.parse("policies: [{action_type: a, tier: 3}]"))
            .sqlite(folder.resolve("d.db"));
    routes = new ApprovalRoutes(decider.approvals());
    id = decider.decide(agent, ActionRequest.builder("a").build()).approvalId().orElseThrow();
  }

  @AfterEach
  void close() {
    decider.close();
  }

  /** Otherwise each queued call could hold a copy of a large proposal that no share counts. */
  @Test
  void theApprovalIsReadInTheCallsTurn() {
    var unused = routes.read(this);
    decider.approvals().grant(id, "ada");
    Supplier<RouteResponse> turn = queued.join();
    decider.approvals().cancel(agent, id);

    assertThat(turn.get().body()).contains("\"state\":\"cancelled\"");
  }

  @Test
  void aWaitThatBeginsDuringAStopEndsAtOnce() {
    routes.endWaits();

    assertThat(routes.read(this)).isCompletedExceptionally();
  }

  @Override
  public KeyHolder holder() {
    return new KeyHolder(Role.DECIDE, agent, Actor.named("agent"), null);
  }

  @Override
  public long id() {
    return id;
  }

  @Override
  public Optional<String> query(String name) {
    return Optional.of("60");
  }

  @Override
  public CompletableFuture<RouteResponse> resume(Supplier<RouteResponse> work) {
    queued.complete(work);
    return new CompletableFuture<>();
  }

  @Override
  public Fields body() {
    throw new AssertionError("a GET has no body");
  }

  @Override
  public Fields optionalBody() {
    return body();
  }

  @Override
  public RequestLogEntry log() {
    throw new AssertionError("a read adds nothing to the log");
  }

  @Override
  public KeyHolder holderNow() {
    return holder();
  }
}
