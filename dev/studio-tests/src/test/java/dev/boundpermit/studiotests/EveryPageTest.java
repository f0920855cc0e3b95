package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Report;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Visits every page, with hostile text in each field that an agent controls. */
class EveryPageTest extends BrowserFixture {
  private static final String AGENT_TEXT = PageChecks.resource("agent-text.js");
  private static final Pattern FIELD = Pattern.compile("<i data-injected=(\\w+)>");
  private static final String LONG = "W".repeat(400);
  private static final String POLICIES =
      Shop.POLICIES
              .replace(
                  "required: [payee, amount]",
                  "required: [payee, amount]\n      strict_params: false")
              .replace(
                  "limits:", "limits:\n      - {name: payee, per: [payee], window: 7d, calls: 9}")
          + """
            - action_type: refunds.give
              tier: 3
              dry_run: false
              bounds: {required: [amount, currency], enum: {kind: [full]}, optional: [kind]}
              cost: {at: amount, currency_at: currency}
              limits: [{name: all, window: 7d, amount: {EUR: 100}}]
              present_bound: https://payments.example
          """;

  /** The routes that give no page. */
  private static final Pattern FILES =
      Pattern.compile("/|/status|.*\\.\\w+|.*/(evidence|file|snapshot)|/versions/.*/receipt");

  /** Returns text that ends every context in HTML, and then reverses what follows it. */
  private static String hostile(String field) {
    return "\"'></textarea></select></title></bdi><i data-injected="
        + field
        + ">\u202e\u2067\u05d0\u05d1 {{me}}&lt;";
  }

  private static ActionRequest.Builder transfer(String amount) {
    return ActionRequest.builder(Shop.TRANSFER)
        .params(
            Map.of(
                "payee",
                hostile("payee"),
                "amount",
                amount,
                hostile("name"),
                List.of(Map.of(hostile("inner"), hostile("value") + LONG)),
                LONG,
                "z" + "\u0301".repeat(100)))
        .rationale(hostile("rationale") + LONG)
        .audience(hostile("audience") + LONG);
  }

  private long refund(String currency, String kind, String audience) {
    return shop.ask(
            ActionRequest.builder("refunds.give")
                .params(Map.of("amount", "9".repeat(30), "currency", currency, "kind", kind))
                .audience(audience))
        .id();
  }

  /** Returns each page, with the agent's fields that it must show, with spaces between them. */
  private Map<String, String> pages() {
    shop.ratify(POLICIES);
    long failed = shop.ask(transfer("900.00")).id();
    shop.decider.report(
        Caller.named(Shop.AGENT),
        Report.of(failed, Report.Outcome.TIMEOUT)
            .withError(hostile("error") + LONG)
            .withPayload(Map.of(hostile("result"), LONG)));
    long proposal = shop.ask(transfer("9000.00")).id();
    shop.decider
        .approvals()
        .grant(
            proposal,
            shop.decider.principals().authenticate(shop.keyOf("controller")).orElseThrow().actor(),
            hostile("comment") + LONG);
    String type = hostile("type") + "W".repeat(100);
    long undeclared = shop.ask(ActionRequest.builder(type).params(Map.of(hostile("name"), 1))).id();
    long wrongKind = refund("EUR", hostile("kind"), "https://payments.example");
    long wrongCurrency = refund(hostile("currency"), "full", "https://payments.example");
    long wrongAudience = refund("EUR", "full", hostile("audience"));
    String draft =
        "/drafts/"
            + studio.drafts.create(
                hostile("draft"), shop.versionInForce(), POLICIES.replace("2000", "500"), "lead");
    String version = "/versions/" + shop.decider.versions().receipts().get(1).id();
    String asked = "payee name inner value";

    Map<String, String> pages = new LinkedHashMap<>();
    pages.put("/approvals", "payee");
    pages.put("/approvals/" + proposal, asked + " rationale audience comment");
    pages.put("/decisions", "type");
    pages.put(Visit.link("/decisions", Map.of("action_type", type)), "type");
    Map.of(
            failed, asked + " rationale error",
            proposal, asked + " rationale",
            undeclared, "type",
            wrongKind, "kind",
            wrongCurrency, "currency",
            wrongAudience, "")
        .entrySet()
        .stream()
        .sorted(Map.Entry.comparingByKey())
        .forEach(
            decision -> {
              pages.put("/decisions/" + decision.getKey(), decision.getValue());
              pages.put("/decisions/" + decision.getKey() + "/receipt", decision.getValue());
            });
    pages.put("/budgets", "payee");
    pages.put("/rules", "type");
    pages.put(draft + "/rules", "draft type");
    pages.put(Visit.link(draft + "/rule", Map.of("action_type", type)), "draft");
    Stream.of("/drafts", draft, draft + "/try", draft + "/backtest", draft + "/ratify")
        .forEach(page -> pages.put(page, "draft"));
    Stream.of(
            "/overview",
            "/unreported",
            "/kill-switch",
            "/versions",
            version,
            version + "/verify",
            "/principals",
            "/principal?name=clerk",
            "/sign-in",
            "/no-such-page")
        .forEach(page -> pages.put(page, ""));
    return pages;
  }

  private static String routeOf(String target) {
    return target.replaceFirst("\\?.*", "").replaceFirst("/[0-9]+", "/{id}");
  }

  @Test
  void agentsTextStaysTextAndEveryPageIsAccessibleAndFits() {
    Map<String, String> pages = pages();
    assertThat(pages.keySet().stream().map(EveryPageTest::routeOf))
        .containsAll(
            studio.server.routes().stream()
                .filter(route -> route.method().equals("GET"))
                .map(Route::path)
                .filter(path -> !FILES.matcher(path).matches())
                .toList());
    Tab admin = tab("lead", "/drafts/1/backtest").press("Run a backtest").shows("would change");
    admin.follow("Kill switch off").press("Stop all agents");
    SoftAssertions all = new SoftAssertions();
    Set<String> seen = new HashSet<>();

    pages.forEach(
        (target, fields) -> {
          admin.open(target);
          all.assertThat((List<?>) admin.page().evaluate(AGENT_TEXT)).as(target).isEmpty();
          all.assertThat(FIELD.matcher(admin.text("main")).results().map(found -> found.group(1)))
              .as("the fields that %s shows in %s", target, admin.text("main"))
              .containsAll(
                  Stream.of(fields.split(" ", 0)).filter(field -> !field.isEmpty()).toList());
          if (seen.add(routeOf(target))) {
            all.assertThat(PageChecks.faults(admin)).isEmpty();
          } else {
            all.assertThat(PageChecks.overflows(admin)).isEmpty();
          }
          // The receipt page is a document to hand on, and has no frame.
          if (!target.endsWith("/receipt") && !target.equals("/sign-in")) {
            all.assertThat(admin.text("header")).as(target).contains("The kill switch is on.");
          }
        });
    all.assertAll();
  }

  @Test
  void theInboxKeepsTextAsTextWhenItUpdatesItself() {
    shop.ratify(POLICIES);
    Tab approver = tab("controller", "/approvals").shows("Nothing is waiting");
    PageChecks.check(approver);

    shop.ask(transfer("3000.00"));

    approver.comeBack().shows("<i data-injected=payee>\\u202e");
    assertThat((List<?>) approver.page().evaluate(AGENT_TEXT)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"controller", "auditor", "lead"})
  void aRoleIsOfferedOnlyLinksAndFormsThatItMayUse(String name) {
    shop.transfer(3000);
    shop.transfer(10);
    studio.newDraft(Shop.withThreshold(500));
    Map<String, Route> routes = new HashMap<>();
    studio.server.routes().forEach(route -> routes.put(route.method() + ' ' + route.path(), route));
    Tab tab = tab(name, "/approvals");
    String base = tab.base();
    Deque<String> targets = new ArrayDeque<>(List.of("/approvals"));
    Set<String> offered = new TreeSet<>();

    while (!targets.isEmpty()) {
      String target = targets.pop();
      assertThat(tab.page().navigate(base + target).status()).as(target).isEqualTo(200);
      for (Object found : (List<?>) tab.page().evaluate(PageChecks.resource("offers.js"))) {
        assertThat(found.toString()).as(target).contains(' ' + base + '/');
        String offer = found.toString().replace(base, "");
        String path = offer.substring(offer.indexOf(' ') + 1);
        if (offered.add(routeOf(offer))
            && offer.startsWith("GET")
            && !FILES.matcher(routeOf(path)).matches()) {
          targets.add(path);
        }
      }
    }

    assertThat(offered)
        .contains("GET /approvals/{id}", "POST /sign-out")
        .allSatisfy(
            offer -> assertThat(routes.get(offer).roles()).contains(shop.principal(name).role()));
  }

  @Test
  void theseChecksFindWhatTheyLookFor() {
    Tab tab = tab("clerk", "/approvals");

    tab.page()
        .evaluate(
            """
        () => {
          document.querySelector('main').innerHTML = '<h1>A</h1><input><i data-injected>\\u202e</i><p>\\u05d0</p><p id=wide>Dark on dark</p>';
          Object.assign(document.getElementById('wide').style, {width: '400px', color: '#1c2430'});
        }
        """);

    assertThat(String.join("\n", PageChecks.faults(tab)))
        .contains("375 px, DARK: overflows", "LIGHT: label", "DARK: color-contrast")
        .doesNotContain("LIGHT: overflows", "LIGHT: color-contrast");
    assertThat(tab.page().evaluate(AGENT_TEXT).toString())
        .contains("markup", "a direction mark", "not isolated");
  }
}
