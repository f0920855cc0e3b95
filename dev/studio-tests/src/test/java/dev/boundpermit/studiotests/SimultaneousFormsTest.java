package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.Approval;
import dev.boundpermit.fixtures.Reply;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Forms that arrive at the same moment. */
class SimultaneousFormsTest {
  private static final int SENDERS = 6;

  private LocalStudio studio;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    studio = new LocalStudio(folder);
  }

  @AfterEach
  void stop() {
    studio.close();
  }

  /** The people take turns, each time with a session of its own. */
  private List<Reply> atOnce(List<String> people, IntFunction<ValidRequest> requests)
      throws Exception {
    CyclicBarrier start = new CyclicBarrier(SENDERS);
    List<Callable<Reply>> senders = new ArrayList<>();
    for (int i = 0; i < SENDERS; i++) {
      HttpVisitor visitor = studio.visitor(people.get(i % people.size()));
      String token = visitor.formToken();
      ValidRequest request = requests.apply(i);
      senders.add(
          () -> {
            start.await();
            return visitor.post(request.target(), request.form(), token);
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(SENDERS);
    try {
      List<Reply> replies = new ArrayList<>();
      for (Future<Reply> reply : threads.invokeAll(senders)) {
        replies.add(reply.get());
      }
      assertThat(replies).extracting(Reply::status).isSubsetOf(303, 409);
      return replies;
    } finally {
      threads.shutdown();
    }
  }

  private static int onlyWinner(List<Reply> replies) {
    List<Integer> statuses = replies.stream().map(Reply::status).toList();
    assertThat(statuses).containsOnlyOnce(303);
    return statuses.indexOf(303);
  }

  private static ValidRequest grant(long proposal, int sender) {
    return new ValidRequest(
        "POST", "/approvals/" + proposal, Map.of("answer", "grant", "comment", "Note " + sender));
  }

  @Test
  void oneGrantIsRecordedAndTheOthersKeepTheirComments() throws Exception {
    long proposal = studio.shop.transfer(3000);
    List<String> people = List.of("controller", "treasurer");

    List<Reply> replies = atOnce(people, sender -> grant(proposal, sender));

    int winner = onlyWinner(replies);
    assertThat(studio.shop.answers(proposal))
        .containsExactly(people.get(winner % 2) + " grants: Note " + winner);
    int loser = (winner + 1) % SENDERS;
    assertThat(replies.get(loser).body()).contains("Note " + loser + "</textarea>");
  }

  @Test
  void onePersonInManySessionsIsNoQuorum() throws Exception {
    long proposal = studio.shop.transfer(9000);

    atOnce(List.of("controller"), sender -> grant(proposal, sender));

    assertThat(studio.shop.answers(proposal)).hasSize(1);
    assertThat(studio.shop.decider.approvals().get(proposal).state())
        .isEqualTo(Approval.State.PENDING);
  }

  @Test
  void oneSaveOfADraftWins() throws Exception {
    long draft = studio.newDraft(Shop.POLICIES);

    List<Reply> replies =
        atOnce(
            List.of("lead", "deputy"),
            sender ->
                new ValidRequest(
                    "POST",
                    "/drafts/" + draft,
                    Map.of("revision", "1", "yaml", Shop.withThreshold(100 + sender))));

    assertThat(studio.textOf(draft)).isEqualTo(Shop.withThreshold(100 + onlyWinner(replies)));
  }

  @Test
  void oneOfTheDraftsThatReplaceAVersionIsRatified() throws Exception {
    String read = studio.shop.versionInForce();

    List<Reply> replies =
        atOnce(
            List.of("lead", "deputy"),
            sender -> {
              String yaml = Shop.withThreshold(100 + sender);
              return new ValidRequest(
                  "POST",
                  "/drafts/" + studio.newDraft(yaml) + "/ratify",
                  Map.of("version", Shop.versionOf(yaml), "replaces", read));
            });

    assertThat(studio.shop.versionInForce())
        .isEqualTo(Shop.versionOf(Shop.withThreshold(100 + onlyWinner(replies))));
    assertThat(studio.drafts.list()).hasSize(SENDERS - 1);
  }
}
