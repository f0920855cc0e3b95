package dev.boundpermit.server.decider;

import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Proofs;
import dev.boundpermit.decider.Role;
import dev.boundpermit.decider.proof.Anchor;
import dev.boundpermit.decider.proof.ProofReport;
import dev.boundpermit.decider.proof.ProofVerifier;
import dev.boundpermit.server.decider.Routes.Call;
import dev.boundpermit.server.decider.Routes.RouteResponse;
import dev.boundpermit.server.page.ReceiptPage;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The routes that give anchors, proofs and evidence. An agent gets only those of its own rows. */
record ProofRoutes(Decider decider, List<VerificationKey> published) {
  private static final Map<String, String> TEXT =
      Map.of("Content-Type", "text/plain; charset=utf-8");

  /** Anyone may ask, so it never signs: that would let a stranger make the decider write. */
  RouteResponse anchor(Call call) {
    requireNotStopped();
    return new RouteResponse(TEXT, required(decider.anchors().latest()).text());
  }

  RouteResponse consistency(Call call) {
    var unusedHolder = call.holderNow();
    requireNotStopped();
    long since =
        RequestBodies.id(
            "since",
            call.query("since")
                .orElseThrow(() -> new Problem(422, "since must give the old anchor's size")));
    return new RouteResponse(
        TEXT, decider.proofs().consistency(since, required(decider.anchors().latest())));
  }

  RouteResponse proof(Call call) {
    long row = readable(call, call.holderNow());
    return new RouteResponse(
        TEXT,
        decider
            .proofs()
            .row(row, required(decider.anchors().current()))
            .orElseThrow(
                () -> {
                  requireNotStopped();
                  return new Problem(
                      404, "absent: row " + row + " is newer than the latest anchor");
                }));
  }

  /** The stored anchor of a database that has lost rows is not the latest that was signed. */
  private void requireNotStopped() {
    if (decider.anchors().stopped().isPresent()) {
      throw new Problem(
          409, "anchors are stopped after a loss of rows, until an admin lets them go on");
    }
  }

  RouteResponse evidence(Call call) {
    String evidence = evidenceFor(call);
    ProofReport report = ProofVerifier.of(List.of()).verify(evidence);
    if (report.state() == Assurance.FAILED) {
      throw new Problem(
          409, "the evidence fails its own check: " + report.checks().get(0).detail());
    }
    return new RouteResponse(Map.of("Content-Type", "application/json"), evidence);
  }

  RouteResponse page(Call call) {
    return new RouteResponse(
        Map.of(
            "Content-Type", "text/html; charset=utf-8",
            "Content-Security-Policy", ReceiptPage.POLICY + "; frame-ancestors 'none'",
            "X-Content-Type-Options", "nosniff"),
        ReceiptPage.of(ReceiptPage.checked(() -> evidenceFor(call), ProofVerifier.of(published))));
  }

  private String evidenceFor(Call call) {
    KeyHolder holder = call.holderNow();
    long row = readable(call, holder);
    Proofs.Disclosure disclosure =
        disclosure(call.query("policies").orElse("own"), holder.role() == Role.DECIDE);
    var unusedAnchor = decider.anchors().current();
    return decider.proofs().evidence(row, disclosure);
  }

  private static Proofs.Disclosure disclosure(String policies, boolean isAgent) {
    if (policies.equals("own")) {
      return isAgent ? Proofs.Disclosure.CALLERS_RULE : Proofs.Disclosure.OWN_RULE;
    } else if (!policies.equals("all")) {
      throw new Problem(422, "policies must be own or all");
    } else if (isAgent) {
      throw new Problem(403, "only an auditor or an admin may see all the policies");
    }
    return Proofs.Disclosure.ALL_POLICIES;
  }

  /** Another caller's row is reported as missing, so that an agent learns nothing of it. */
  private long readable(Call call, KeyHolder holder) {
    long row = call.id();
    if (holder.role() == Role.DECIDE
        && !decider.proofs().callerOf(row).equals(Optional.of(holder.name()))) {
      throw new Problem(404, "this caller has no row " + row);
    }
    return row;
  }

  private static Anchor required(Optional<Anchor> anchor) {
    return anchor.orElseThrow(
        () ->
            new Problem(
                404, "the ledger has no anchor; start the decider with --origin and --key"));
  }
}
