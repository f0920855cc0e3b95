package dev.boundpermit.server.studio;

import static dev.boundpermit.server.studio.StudioFixture.AGENT;
import static dev.boundpermit.server.studio.StudioFixture.POLICIES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PastDecision;
import dev.boundpermit.decider.Receipt;
import dev.boundpermit.server.studio.store.Drafts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pages on unusual data. The jobs that people do in them are tested in a browser. */
@Tag("once")
@EnabledIfEnvironmentVariable(named = "PERMIT_LONG_TESTS", matches = "true")
class StudioPagesTest {
  @TempDir Path folder;
  private StudioFixture studio;

  private void open() throws Exception {
    studio = new StudioFixture(folder);
    studio.signIn();
  }

  private void open(String policies) throws Exception {
    open();
    studio.ratify(policies);
  }

  private void draft(String base, String yaml) {
    assertThat(new Drafts(studio.database, studio.clock).create("draft", base, yaml, "lead"))
        .isEqualTo(1);
  }

  private String inForce() {
    return studio.decider.versions().current().version();
  }

  @AfterEach
  void close() {
    studio.close();
  }

  private void visitEverySection() throws Exception {
    for (String section :
        "overview budgets approvals decisions unreported rules drafts versions principals"
            .split(" ", -1)) {
      assertThat(studio.page('/' + section)).contains("Kill switch");
    }
  }

  @Test
  void theFirstRulesCanBeDraftedAndRatified() throws Exception {
    open();
    visitEverySection();

    studio.submit(studio.page("/drafts"), "/drafts", Map.of("name", "first"));
    studio.submit(
        studio.page("/drafts/1/rule"), "/drafts/1/rule", Map.of("action_type", "pay", "tier", "3"));
    studio.submit(studio.page("/drafts/1/ratify"), "/drafts/1/ratify", Map.of());

    assertThat(studio.decider.versions().current().actionTypes()).containsExactly("pay");
  }

  @ParameterizedTest
  @ValueSource(strings = {"decider-1.db", "decider-1-every-state.db", "decider-2.db"})
  void everyRowOfAnOlderDatabaseHasItsPage(String sample) throws Exception {
    Files.copy(
        Path.of("../permit-decider/src/test/resources", sample), folder.resolve("decider.db"));
    open();

    visitEverySection();
    List<PastDecision> decisions =
        studio.decider.ledger().entriesAfter(0).stream()
            .flatMap(entry -> entry.decision().stream())
            .toList();
    assertThat(decisions).isNotEmpty();
    for (PastDecision past : decisions) {
      assertThat(studio.page("/decisions/" + past.answer().id() + "?under=" + inForce()))
          .doesNotContain("fails a check");
      if (past.answer().kind() == Decision.Kind.PROPOSED) {
        assertThat(studio.page("/approvals/" + past.answer().id())).contains(past.actionType());
      }
    }
    for (Receipt receipt : studio.decider.versions().receipts()) {
      assertThat(studio.page("/versions/" + receipt.id() + "/verify")).contains("snapshot agree");
    }
  }

  @Test
  void aDraftWhoseBaseWasLostInARestoreCanStillBeReviewed() throws Exception {
    open(POLICIES);
    draft("0".repeat(64), POLICIES.replace("100", "200"));

    assertThat(
            studio
                .submit(studio.page("/drafts/1/ratify"), "/drafts/1/merge", Map.of())
                .statusCode())
        .isEqualTo(303);
    assertThat(studio.page("/drafts/1/ratify"))
        .contains("200 USD")
        .doesNotContain("since this draft began");
  }

  @Test
  void aRuleThatWasTypedForADeletedDraftIsShownAgain() throws Exception {
    open(POLICIES);
    draft(inForce(), POLICIES);
    String form = studio.page("/drafts/1/rule");
    studio.submit(studio.page("/drafts/1"), "/drafts/1/delete", Map.of());

    assertThat(studio.submit(form, "/drafts/1/rule", Map.of("no_undo", "my long reason")).body())
        .contains("no such draft", "my long reason");
  }

  @Test
  void aFormOverwritesOnlyAChangeThatItHasShown() throws Exception {
    open(POLICIES);
    draft(inForce(), POLICIES);
    String form = studio.page("/drafts/1/rule?rule=ask");
    studio.submit(
        studio.page("/drafts/1"),
        "/drafts/1",
        Map.of("yaml", POLICIES.replace("tier: 3", "tier: 3, callers: [theirs]")));
    Map<String, String> typed =
        new HashMap<>(
            Map.of(
                "action_type",
                "ask",
                "tier",
                "3",
                "bounds.others",
                "on",
                "limits.0.amount",
                "wrong"));
    form = studio.submit(form, "/drafts/1/rule", typed).body();
    typed.putAll(Map.of("limits.0.amount", "", "callers", "mine"));

    form = studio.submit(form, "/drafts/1/rule", typed).body();
    assertThat(form).contains("meanwhile, to [theirs]");
    studio.submit(form, "/drafts/1/rule", typed);
    assertThat(studio.page("/drafts/1/file")).contains("callers: [mine]");
  }

  @Test
  void aTextThatCannotBeStoredDoesNotHideAnotherSave() throws Exception {
    open(POLICIES);
    draft(inForce(), POLICIES);
    String editor = studio.page("/drafts/1");
    studio.submit(editor, "/drafts/1", Map.of("yaml", "# theirs"));

    editor = studio.submit(editor, "/drafts/1", Map.of("yaml", "\0")).body();

    assertThat(studio.submit(editor, "/drafts/1", Map.of("yaml", "# mine")).statusCode())
        .isEqualTo(409);
  }

  @Test
  void aLongNameIsNotRepeatedForEachValueAndHidesNoOtherParameter() throws Exception {
    open(POLICIES);
    long id =
        studio
            .ask(
                AGENT,
                "ask",
                Map.of(
                    "payee",
                    "shop",
                    "lines",
                    Map.of("n".repeat(20_000), Collections.nCopies(250, 1))))
            .id();
    long padded =
        studio
            .ask(AGENT, "ask", Map.of("payee", "shop", "lines", Collections.nCopies(400, 1)))
            .id();

    assertThat(studio.page("/approvals/" + id).length()).isBetween(20_000, 40_000);
    assertThat(studio.page("/approvals/" + padded)).contains("<bdi>payee</bdi>");
  }

  @Test
  void theInboxIsPagedToItsOldestProposal() throws Exception {
    open(POLICIES);
    List<Long> ids =
        IntStream.range(0, 52)
            .mapToObj(i -> studio.ask(AGENT, "ask", Map.of("n", i)).id())
            .toList();
    studio.decider.approvals().deny(ids.get(51), "operator", "First line.\nSecond line.");

    assertThat(studio.page("/approvals"))
        .contains("before=" + ids.get(1), "Recently answered")
        .doesNotContain("proposal-" + ids.get(0) + '"');
    assertThat(studio.page("/approvals?before=" + ids.get(1)))
        .contains("proposal-" + ids.get(0) + '"')
        .doesNotContain("Older proposals");
    assertThat(studio.page("/approvals/" + ids.get(51))).contains("<bdi>Second line.</bdi>");
  }

  @Test
  void madeUpCurrenciesDoNotCrowdOutRealSpending() throws Exception {
    open(POLICIES.replace("amount: {USD: 100}", "calls: 1000"));
    studio.pay("12.50");
    for (int i = 0; i < 52; i++) {
      studio.ask(AGENT, "pay", Map.of("amount", 1, "currency", "QQ" + (char) ('A' + i / 2)));
    }

    assertThat(studio.page("/overview"))
        .contains("<strong>12.50 USD</strong>", "Spending in USD", "15 other currencies")
        .doesNotContain("QQZ");
  }

  @Test
  void anAgentsOverviewHasItsBudgetsHoweverManyOthersThereAre() throws Exception {
    open(POLICIES);
    for (int i = 100; i <= 200; i++) {
      studio.ask(Caller.named("agent-" + i), "pay", Map.of("amount", 7, "currency", "USD"));
    }

    assertThat(studio.page("/overview?caller=agent-200")).contains("7.00 USD held");
    assertThat(studio.page("/overview")).contains("Only the first budgets");
  }

  @Test
  void heldMoneyThatCannotBeToldFromSpentIsPointedOut() throws Exception {
    open(POLICIES);
    studio.pay(5);
    assertThat(studio.page("/overview")).doesNotContain("shown as spent");

    studio.ask(AGENT, "pay", Map.of("amount", 7, "currency", "USD", "note", "n".repeat(40_000)));

    assertThat(studio.page("/overview")).contains("88.00 USD free", "shown as spent");
  }

  @Test
  void aSnapshotThatWasChangedFailsToVerify() throws Exception {
    open(POLICIES);
    long receipt = studio.decider.versions().receipts().get(0).id();
    studio.ratify(POLICIES.replace("100", "200"));
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("decider.db"));
        Statement sql = connection.createStatement()) {
      for (String trigger :
          Sql.on(connection)
              .list(
                  "SELECT name FROM sqlite_master WHERE type = 'trigger'",
                  row -> row.getString(1))) {
        sql.execute("DROP TRIGGER " + trigger);
      }
      sql.execute("UPDATE boundpermit_version SET snapshot = replace(snapshot, '100', '900')");
    }

    assertThat(studio.page("/versions/" + receipt + "/verify"))
        .contains("Do not trust this version");
  }

  @Test
  void onlyASmallFormIsShownAgainToSomeoneWhoIsNotSignedIn() throws Exception {
    open(POLICIES);
    studio.submit(studio.page("/rules"), "/sign-out", Map.of());

    assertThat(studio.post("/drafts/1", Map.of("yaml", "my text")).body()).contains("my text");
    assertThat(studio.post("/drafts/1", Map.of("yaml", "y".repeat(300_000))).body().length())
        .isLessThan(5000);
  }
}
