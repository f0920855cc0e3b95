package dev.boundpermit.cli;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Action;
import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.io.IOException;
import java.math.BigDecimal;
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
  private final DemoAgent agent = new DemoAgent();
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
            .presenterKey(agent.key.verificationKey())
            .presenterKey(agent.thief.verificationKey())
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
            .sqlite(folder.resolve("decider.db"))) {
      DemoRun demo = new DemoRun(api, decider);
      demo.ask(
          "The policy allows 50 EUR at a time, and 100 a day. The agent asks for 900.",
          MORE,
          "denied: bounds");
      Decision first =
          demo.ask("It asks for 40 EUR, and gets a permit.", FORTY, "permitted: passed");
      String confirmation =
          send(
              demo,
              "The API checks the permit, pays, and signs a confirmation.",
              agent.key,
              first,
              FORTY,
              FORTY,
              paid(1));
      send(
          demo,
          "The agent retries: the answer comes from the store.",
          agent.key,
          first,
          FORTY,
          FORTY,
          paid(1));
      demo.report(
          "It reports that it never paid, but the confirmation says otherwise.",
          first,
          Report.Outcome.NOT_ATTEMPTED,
          confirmation,
          "rejected");
      demo.report(
          "It reports a success, and the money is settled.",
          first,
          Report.Outcome.SUCCESS,
          confirmation,
          "executed");

      Decision second = demo.ask("A second permit for 40 EUR.", FORTY, "permitted: passed");
      send(
          demo,
          "The amount is changed on the way.",
          agent.key,
          second,
          FORTY,
          MORE,
          refused(7, "content-mismatch"));
      send(
          demo,
          "The agent itself changes the amount, and signs that.",
          agent.key,
          second,
          MORE,
          MORE,
          refused(9, "action-mismatch"));
      send(
          demo,
          "The permit is stolen, and another agent signs.",
          agent.thief,
          second,
          FORTY,
          FORTY,
          refused(8, "presenter-key-mismatch"));
      send(demo, "Refused three times, it still works.", agent.key, second, FORTY, FORTY, paid(2));
      demo.ask("A third 40 EUR would pass the day's cap.", FORTY, "denied: budget_exhausted");

      Path export = folder.resolve("ledger.jsonl");
      decider.ledger().export(export);
      LedgerReport ledger = LedgerVerifier.of(List.of(issuer.verificationKey())).verify(export);
      demo.add(
          "An auditor checks the decider's ledger, offline.",
          ledger.assurance().code() + ": " + ledger.rows(Assurance.VERIFIED) + " rows",
          "verified: 6 rows");
      AuditReport log = AuditVerifier.of(recipient.verificationKey()).verify(api.log());
      demo.add(
          "And the API's log.",
          (log.ok() ? "verified: " : "failed: ") + log.count() + " records",
          "verified: 8 records");
      return demo.steps();
    }
  }

  /** Returns the confirmation. */
  @CanIgnoreReturnValue
  private String send(
      DemoRun demo,
      String about,
      SigningKey signer,
      Decision decision,
      String signed,
      String sent,
      String due)
      throws IOException, InterruptedException {
    HttpResponse<String> response =
        agent.send(demo.api.url(), signer, decision.permit().orElseThrow(), signed, sent);
    demo.add(about, response.statusCode() + " " + response.body(), due);
    return response.headers().firstValue(ConfirmationFormat.FIELD).orElse("");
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
    private final List<DemoStep> steps = new ArrayList<>();

    DemoRun(DemoApi api, Decider decider) {
      this.api = api;
      this.decider = decider;
    }

    @CanIgnoreReturnValue
    Decision ask(String about, String action, String due) {
      Decision decision =
          decider.decide(
              CALLER,
              ActionRequest.builder("payments.transfer")
                  .params(Action.parse(action).members())
                  .audience(AUDIENCE)
                  .presenterThumbprint(agent.key.verificationKey().thumbprint())
                  .build());
      add(about, decision.kind().code() + ": " + decision.reason().code(), due);
      return decision;
    }

    void report(
        String about, Decision decision, Report.Outcome outcome, String confirmation, String due) {
      try {
        add(
            about,
            decider
                .report(CALLER, Report.of(decision.id(), outcome).withConfirmation(confirmation))
                .kind()
                .code(),
            due);
      } catch (DeciderException e) {
        add(about, "rejected", due);
      }
    }

    void add(String about, String result, String due) {
      steps.add(new DemoStep(about, result, api.transfers(), result.equals(due)));
    }

    List<DemoStep> steps() {
      return List.copyOf(steps);
    }
  }
}
