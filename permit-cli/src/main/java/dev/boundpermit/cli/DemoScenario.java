package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.ApiCall;
import dev.boundpermit.agent.InProcessDecider;
import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.Recipient;
import dev.boundpermit.core.Action;
import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Budget;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import dev.boundpermit.issuer.ConfirmationVerifier;
import dev.boundpermit.issuer.PermitClient;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The demo's steps, from a policy to two verified logs. Each step has the result that it must have.
 */
final class DemoScenario {
  private static final String ISSUER = "https://issuer.example";
  private static final String AUDIENCE = "https://payments.example";
  private static final String TRANSFER = "payments.transfer/1";
  private static final String FORTY = "{\"payee\":\"webshop\",\"amount_eur\":\"40.00\"}";
  private static final String MORE = FORTY.replace("40.00", "900.00");
  private static final Caller CALLER = Caller.named("agent-7");
  private static final String POLICIES =
      """
      policies:
        - action_type: payments.transfer
          tier: 2
          dry_run: false
          compensating_command: payments.reverse
          cost_param: amount_eur
          caps: {eur_day: 100.00}
          bounds: {required: [amount_eur, payee], numeric: {amount_eur: {min: 0.01, max: 50.00}}}
          present_bound: %s
          bound_permit_action_type: %s
          confirmed_by: [%s]
      """;

  record DemoStep(String about, String result, int transfers, boolean ok) {}

  private final SigningKey issuer = SigningKey.generate();
  private final SigningKey recipient = SigningKey.generate();
  private final SigningKey agentKey = SigningKey.generate();
  private final SigningKey thiefKey = SigningKey.generate();
  private final DemoSender sender = new DemoSender();
  private final Path folder;

  DemoScenario(Path folder) {
    this.folder = folder;
  }

  DemoApi api() throws IOException {
    return new DemoApi(
        Trust.builder(AUDIENCE)
            .actionType(ActionType.builder(TRANSFER, "POST /v1/transfers").build())
            .issuer(
                TrustedIssuer.builder(ISSUER)
                    .key(issuer.verificationKey())
                    .mayGrant(
                        TRANSFER,
                        Limit.between(
                            "/amount_eur", new BigDecimal("0.01"), new BigDecimal("1000")))
                    .build())
            .presenterKey(agentKey.verificationKey())
            .presenterKey(thiefKey.verificationKey())
            .build(),
        recipient,
        folder);
  }

  List<DemoStep> run(DemoApi api) throws IOException, InterruptedException {
    PolicySet policies =
        PolicySet.parse(
            POLICIES.formatted(AUDIENCE, TRANSFER, recipient.verificationKey().toJwk()));
    try (Decider decider =
            Decider.builder()
                .policies(policies)
                .issuer(ISSUER)
                .key(issuer)
                .sqlite(folder.resolve("decider.db"));
        Agent agent =
            Agent.builder()
                .decider(InProcessDecider.client(decider, CALLER))
                .key(agentKey)
                .recipient(
                    Recipient.of(AUDIENCE, api.url().resolve("/"), recipient.verificationKey()))
                .httpClient(sender.client)
                .journal(folder.resolve("journal.db"))
                .build()) {
      DemoRun demo = new DemoRun(api, decider, agent);
      demo.pay(
          "The policy allows 50 EUR at a time, and 100 a day. The agent asks for 900.",
          MORE,
          "invoice-1",
          "denied: bounds");
      api.loseNextAnswer();
      demo.pay(
          "It pays 40 EUR with a permit. The API's answer is lost, so it sends the permit again.",
          FORTY,
          "invoice-2",
          paid(1));
      demo.pay(
          "It repeats the call for the same invoice, and pays nothing more.",
          FORTY,
          "invoice-2",
          paid(1));

      Decision second = demo.permitForForty();
      demo.send(
          "With a second permit for 40 EUR, the amount is changed on the way.",
          agentKey,
          second,
          FORTY,
          MORE,
          refused(7, "content-mismatch"));
      demo.send(
          "The agent itself changes the amount, and signs that.",
          agentKey,
          second,
          MORE,
          MORE,
          refused(9, "action-mismatch"));
      demo.send(
          "The permit is stolen, and another agent signs.",
          thiefKey,
          second,
          FORTY,
          FORTY,
          refused(8, "presenter-key-mismatch"));
      demo.close(
          "The agent closes that permit. The API signs that it did nothing, which frees the money.",
          second,
          "40 of 100 EUR spent");

      demo.pay("So there is room for another 40 EUR.", FORTY, "invoice-3", paid(2));
      demo.pay(
          "A third 40 EUR would pass the day's cap.",
          FORTY,
          "invoice-4",
          "denied: budget_exhausted");

      Path export = folder.resolve("ledger.jsonl");
      decider.ledger().export(export);
      LedgerReport ledger = LedgerVerifier.of(List.of(issuer.verificationKey())).verify(export);
      demo.add(
          "An auditor checks the decider's ledger, offline.",
          ledger.assurance().code() + ": " + ledger.rows(Assurance.VERIFIED) + " rows",
          "verified: 10 rows");
      AuditReport log = AuditVerifier.of(recipient.verificationKey()).verify(api.log());
      demo.add(
          "And the API's log.",
          (log.ok() ? "verified: " : "failed: ") + log.count() + " records",
          "verified: 10 records");
      return demo.steps();
    }
  }

  private static String paid(int transfer) {
    return "201 {\"transfer\":\"t-" + transfer + "\",\"amount_eur\":\"40.00\"}";
  }

  private static String refused(int step, String reason) {
    return "403 {\"title\":\"Forbidden\",\"status\":403,\"step\":"
        + step
        + ",\"reason\":\""
        + reason
        + "\"}";
  }

  /** Collects the steps. A transfer's id counts the transfers, so none can be made unseen. */
  private final class DemoRun {
    private final DemoApi api;
    private final Decider decider;
    private final Agent agent;
    private final List<DemoStep> steps = new ArrayList<>();

    DemoRun(DemoApi api, Decider decider, Agent agent) {
      this.api = api;
      this.decider = decider;
      this.agent = agent;
    }

    /** The routine asks, signs, sends, retries, checks the confirmation and reports. */
    void pay(String about, String body, String invoice, String due)
        throws IOException, InterruptedException {
      HttpRequest request =
          HttpRequest.newBuilder(api.url())
              .header("Content-Type", "application/json")
              .POST(HttpRequest.BodyPublishers.ofString(body))
              .build();
      Outcome outcome =
          agent.send(
              ApiCall.builder(TRANSFER, Action.parse(body), request)
                  .idempotencyKey(invoice)
                  .build());
      add(
          about,
          outcome
              .response()
              .map(response -> response.status() + " " + new String(response.body(), UTF_8))
              .orElse(outcome.kind().code() + ": " + outcome.reason()),
          due);
    }

    Decision permitForForty() {
      return decider.decide(
          CALLER,
          ActionRequest.builder("payments.transfer")
              .params(Action.parse(FORTY).members())
              .audience(AUDIENCE)
              .presenterThumbprint(agentKey.verificationKey().thumbprint())
              .build());
    }

    void send(
        String about, SigningKey signer, Decision decision, String signed, String sent, String due)
        throws IOException, InterruptedException {
      HttpResponse<String> response =
          sender.send(api.url(), signer, decision.permit().orElseThrow(), signed, sent);
      add(about, response.statusCode() + " " + response.body(), due);
    }

    void close(String about, Decision decision, String due) throws InterruptedException {
      PermitClient.of(
              RequestSigner.of(agentKey),
              ConfirmationVerifier.of(AUDIENCE, recipient.verificationKey()))
          .close(
              sender.client,
              PermitClient.closeUrl(api.url().resolve("/")),
              decision.permit().orElseThrow())
          .confirmation()
          .map(
              signed ->
                  Report.of(decision.id(), Report.Outcome.NOT_ATTEMPTED)
                      .withConfirmation(signed.token()))
          .ifPresent(report -> decider.report(CALLER, report));
      Budget day = decider.budgets().all("").budgets().get(0);
      add(
          about,
          day.consumed().toPlainString() + " of " + day.limit().toPlainString() + " EUR spent",
          due);
    }

    void add(String about, String result, String due) {
      steps.add(new DemoStep(about, result, api.transfers(), result.equals(due)));
    }

    List<DemoStep> steps() {
      return List.copyOf(steps);
    }
  }
}
