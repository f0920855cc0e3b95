package dev.boundpermit.studiotests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.decider.Receipt;
import dev.boundpermit.decider.Role;
import dev.boundpermit.fixtures.Polling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Each job that people do in the Studio, from start to end, with the real commands as processes. In
 * the middle of each job, the process that served its pages is gone.
 */
@NeedsChromium
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class JobsContract {
  @RegisterExtension final Chromium chromium = new Chromium();

  Deployment deployment;
  String url;
  private Shop shop;

  /** Each test has an agent of its own, and so a budget of its own. */
  private String agent;

  /** Lets another process serve the next request. */
  abstract void changeProcess() throws Exception;

  @BeforeEach
  void addAgent() {
    shop = deployment.shop;
    shop.decider.setKillSwitch(false, Shop.OPERATOR);
    shop.ratify(Shop.POLICIES);
    agent = "bot-" + shop.decider.ledger().size();
    shop.add(agent, Role.DECIDE);
  }

  private Tab tab(String name) {
    return chromium.tab(url).signIn(shop.keyOf(name));
  }

  private Fields transfer(int euros, Object... more) throws IOException {
    List<Object> body =
        new ArrayList<>(
            List.of(
                "action_type",
                Shop.TRANSFER,
                "params",
                Map.of("payee", "mill-of-" + agent, "amount", euros + ".00"),
                "rationale",
                "The invoice is due."));
    body.addAll(List.of(more));
    return deployment.call(agent, "/v1/decide", body.toArray());
  }

  private long permitted(int euros) throws IOException {
    Fields answer = transfer(euros);
    assertThat(answer.string("decision")).isEqualTo("permitted");
    return answer.count("intent_audit_id");
  }

  private void report(long decision, String outcome) throws IOException {
    deployment.call(agent, "/v1/report", "intent_audit_id", decision, "outcome", outcome);
  }

  @Test
  void approve() throws Exception {
    Tab first = tab("controller").follow("Approvals").lacks(agent);

    long proposal = transfer(9000).count("approval_id");
    first.showsIn("#inbox", agent + " asks for payments.transfer", "9,000.00 EUR");
    first.showsIn("#waiting", "1");
    first
        .follow(agent)
        .shows(
            "mill-of-" + agent,
            "Expires in 23 hours",
            "41,000.00 EUR left",
            "2 approvers from finance")
        .showsIn("section:has(h2:text('own words'))", "The invoice is due.", "Nobody has checked")
        .fill("comment", "Matches the order.");
    changeProcess();
    first.press("Grant").shows("Your answer is recorded.", "(it has 1)", "You have granted this.");
    assertThat(transfer(9000, "approval_ref", proposal).string("decision")).isEqualTo("proposed");

    // As from the link in a webhook, on a phone.
    Tab second = chromium.tab(url);
    second.page().setViewportSize(375, 700);
    second.open("/approvals/" + proposal).signIn(shop.keyOf("treasurer"));
    second.showsIn("#answers", "controller", "Matches the order.").press("Grant");
    assertThat(shop.answers(proposal))
        .containsExactly("controller grants: Matches the order.", "treasurer grants");
    assertThat(transfer(9000, "approval_ref", proposal).string("decision")).isEqualTo("permitted");
    second.comeBack().shows("Granted and used");

    long again = transfer(9000).count("approval_id");
    first.follow("Approvals").shows("Permitted before").follow(agent);
    first.shows("The same action has been permitted before.", "32,000.00 EUR left");
    first.fill("comment", "Paid already.").press("Deny");
    assertThat(shop.answers(again)).containsExactly("controller denies: Paid already.");
    first.follow("Approvals").shows("Nothing is waiting");
  }

  @Test
  void watch() throws Exception {
    report(permitted(100), "success");
    long lost = permitted(700);
    report(lost, "timeout");
    permitted(250);
    String budget = "#now section:has(h3:has-text('" + agent + "'))";
    Tab admin = tab("lead").follow("Overview").follow(agent);
    admin.showsIn(budget, "800.00 EUR spent", "250.00 EUR held", "48,950.00 EUR free");
    admin.showsIn(".chart:has-text('Spending in EUR')", "EUR on the highest day");
    admin.showsIn("tr:has-text('" + agent + "')", "1,050.00 EUR");

    admin.follow("Unreported actions").follow("payments.transfer , decision " + lost);
    admin.press("Release").alerts("Nothing is released.").tick("checked");
    changeProcess();
    admin.press("Release").shows("Not done, and given back").showsIn(".story", "lead");
    admin.follow("Overview").showsIn(budget, "100.00 EUR spent", "49,650.00 EUR free");

    Tab approver = tab("controller").follow("Rules");
    admin.follow("Kill switch off").press("Stop all agents").shows("The kill switch is on");
    assertThat(transfer(5).string("decision")).isEqualTo("denied");
    approver.comeBack().showsIn("header", "Kill switch on", "No agent is permitted anything.");
    admin.press("Let agents act again");
    permitted(5);
    approver.comeBack().showsIn("header", "Kill switch off").lacks("No agent is permitted");
  }

  @Test
  void lookBack() throws Exception {
    shop.ratify(Shop.withThreshold(500));
    String strict = shop.versionInForce();
    shop.ratify(Shop.POLICIES);
    long paid = permitted(900);
    report(paid, "success");
    for (int i = 0; i < 52; i++) {
      deployment.call(agent, "/v1/decide", "action_type", "orders.read", "params", Map.of("x", i));
    }

    Tab auditor = tab("auditor").follow("Decisions");
    auditor.choose("caller", agent).choose("verdict", "DENIED").press("Filter");
    auditor.counts("tbody tr", 50);
    changeProcess();
    auditor.follow("Older").counts("tbody tr", 2).lacks("Older");
    auditor
        .follow("orders.read")
        .showsIn("section:has-text('Why it was decided so')", "Denied", "\"order\" is missing");
    auditor
        .follow("Decisions")
        .choose("caller", agent)
        .choose("outcome", "SUCCEEDED")
        .press("Filter");
    auditor.counts("tbody tr", 1).follow("payments.transfer");
    auditor.shows("900.00 EUR", "Carried out", "mill-of-" + agent);
    auditor.showsIn(
        ".story", "An agent asked", "The decider permitted it", "The agent reported success");
    auditor.choose("under", strict).press("Decide it again").showsIn("#replay", "Proposed");

    Polling.until("an anchor covers it", () -> auditor.reload().text("main").contains("Verified"));
    Path evidence = auditor.download("Download the evidence", deployment.folder);
    auditor
        .follow("Receipt page")
        .shows("Receipt for decision " + paid, "Verified.", "mill-of-" + agent);
    assertThat(deployment.permit("proof", "verify", evidence, "--key", "issuer.pub.jwk").result())
        .startsWith("verified: decision " + paid);
  }

  @Test
  void draftAndRatify() throws Exception {
    long paid = permitted(1777);
    String before = shop.versionInForce();
    String wanted = Shop.withThreshold(1700);
    Tab admin = tab("lead").follow("Drafts").fill("name", "Lower threshold");
    admin.attach(Shop.POLICIES.getBytes(UTF_8)).press("Start it");
    admin.fill("yaml", wanted).showsIn("#check", "1700").press("Save").shows("The draft is saved.");

    admin.follow("Try a request").choose("caller", agent).choose("action_type", Shop.TRANSFER);
    admin.fill("params", "{\"payee\": \"mill\", \"amount\": \"1800.00\"}").press("Try it");
    admin.showsIn("section:has-text('Under this draft')", "Proposed");
    admin.showsIn("section:has-text('Under the version in force')", "Permitted");
    admin.follow("Backtest").press("Run a backtest");
    admin.showsIn("tr:has(#change-" + paid + ')', "Permitted", "Proposed");

    admin.follow("Review and ratify").shows(Shop.versionOf(wanted), before, "would change");
    admin.showsIn("del", "2000").showsIn("ins", "1700");
    assertThat(shop.versionInForce()).isEqualTo(before);
    changeProcess();
    admin.press("Put this version in force").shows("In force", "lead", Shop.versionOf(wanted));
    assertThat(transfer(1800).string("decision")).isEqualTo("proposed");
    shop.decider
        .approvals()
        .pending()
        .forEach(one -> shop.decider.approvals().deny(one.id(), Shop.OPERATOR, ""));

    admin.follow("Versions").showsIn("main li >> nth=0", "In force", "Ratified by lead");
    admin.follow("Version ").follow("Verify it").shows("Verified.");
    Path receipt = admin.download("Download the receipt", deployment.folder);
    admin.download("Download the snapshot", deployment.folder);
    String shown = admin.text("pre").replace("PUBLIC.jwk", "issuer.pub.jwk").replace("permit ", "");
    assertThat(deployment.permit(List.of(shown.split(" ", 0))).result()).contains("verified");
    assertThat(Receipt.parse(Files.readString(receipt)).replaces()).hasValue(before);

    admin.follow("Drafts").shows("There are no drafts").fill("name", "Next").press("Start it");
    assertThat(admin.value("yaml")).isEqualTo(wanted);
    admin.unfold("Delete this draft").press("Delete it for good").shows("There are no drafts");
  }

  @Test
  void managePrincipals() throws Exception {
    Tab admin = tab("lead").follow("Principals");
    admin.fill("name", "newcomer").choose("role", "APPROVE").fill("groups", "finance");
    String key = admin.press("Add, and show its key").text("#key");
    Tab newcomer = chromium.tab(url).signIn(key).showsIn("footer", "newcomer").lacks("Decisions");

    admin.follow("Back to the principals").lacks(key).follow("newcomer").choose("role", "AUDIT");
    changeProcess();
    admin.press("Save").showsIn("li:has-text('newcomer')", "Auditor", "In finance.");
    newcomer.reload().showsIn("nav", "Decisions");

    admin.follow("newcomer").choose("overlap", "PT0S");
    String newKey = admin.press("Make a new key").text("#key");
    newcomer.reload().signIn(key).marks("key", "it has been replaced");
    newcomer.signIn(newKey).showsIn("footer", "newcomer");

    admin.follow("Back to the principals").follow("newcomer");
    admin.press("Remove").marks("sure", "Tick this to confirm.");
    admin.tick("sure").press("Remove").lacks("newcomer");
    newcomer.comeBack().showsIn("#stale", "no longer being updated").reload().shows("Sign in");
    admin.press("Sign out").shows("You are signed out.").open("/principals").shows("Your key");
  }
}
