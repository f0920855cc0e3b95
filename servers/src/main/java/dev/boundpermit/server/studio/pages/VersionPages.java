package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.Receipt;
import dev.boundpermit.server.studio.store.DecisionIndex;
import dev.boundpermit.server.studio.web.Problem;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.sql.SQLDataException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The versions, each with the receipt of its ratification.
 *
 * @param keys the public keys that a receipt is checked against
 */
public record VersionPages(Decider decider, List<VerificationKey> keys) {
  public List<Route> routes() {
    return List.of(
        Route.get(
            "/versions",
            Route.AUDITORS,
            visit -> Reply.page("versions", "Versions", "versions", "versions", list())),
        Route.get(
            "/versions/{id}",
            Route.AUDITORS,
            visit ->
                Reply.page(
                    "versions",
                    "Receipt " + visit.id(),
                    "version",
                    "receipt",
                    shown(receipt(visit), newestFirst(decider).get(0)))),
        Route.get("/versions/{id}/verify", Route.AUDITORS, this::verify),
        Route.get(
            "/versions/{id}/receipt",
            Route.AUDITORS,
            visit ->
                Reply.download("receipt.json", "application/json", receipt(visit).toJson() + '\n')),
        Route.get(
            "/versions/{id}/snapshot",
            Route.AUDITORS,
            visit ->
                Reply.download(
                    "snapshot.json",
                    "application/json",
                    decider.versions().get(receipt(visit).version()).snapshot())));
  }

  static List<Receipt> newestFirst(Decider decider) {
    List<Receipt> receipts = new ArrayList<>(decider.versions().receipts());
    Collections.reverse(receipts);
    return receipts;
  }

  static String label(Receipt receipt) {
    return DecisionIndex.shortVersion(receipt.version()) + ", " + Shown.time(receipt.at()).text();
  }

  static Shown.Badge assurance(Assurance state) {
    return switch (state) {
      case VERIFIED -> new Shown.Badge("Verified", "good");
      case SELF_CONSISTENT -> new Shown.Badge("Self-consistent", "wary");
      case ABSENT -> new Shown.Badge("Not anchored yet", "plain");
      case FAILED -> new Shown.Badge("Failed", "bad");
    };
  }

  private List<Map<String, @Nullable Object>> list() {
    List<Receipt> receipts = newestFirst(decider);
    return receipts.stream().map(receipt -> shown(receipt, receipts.get(0))).toList();
  }

  private Receipt receipt(Visit visit) {
    return decider.versions().receipts().stream()
        .filter(receipt -> receipt.id() == visit.id())
        .findAny()
        .orElseThrow(() -> new Problem(404, "There is no such ratification."));
  }

  private static Map<String, @Nullable Object> shown(Receipt receipt, Receipt latest) {
    return members(
        "id", receipt.id(),
        "version", receipt.version(),
        "shortVersion", DecisionIndex.shortVersion(receipt.version()),
        "replaces", receipt.replaces().orElse(null),
        "isInForce", receipt.id() == latest.id(),
        "at", Shown.time(receipt.at()),
        "by", Shown.who(receipt.name(), receipt.nameKind()),
        "firstAdmin", receipt.requestedBy().orElse(null),
        "revoked", receipt.revoked() == 0 ? "" : Shown.count(receipt.revoked(), "permit"),
        "summary",
            receipt.changes().stream()
                .filter(sentence -> sentence.startsWith("The ") || sentence.startsWith("A "))
                .limit(4)
                .toList(),
        "sentences", receipt.changes());
  }

  private Reply verify(Visit visit) {
    Receipt receipt = receipt(visit);
    Assurance state;
    String fault;
    try {
      LedgerReport report =
          LedgerVerifier.of(keys).verify(receipt, decider.versions().get(receipt.version()));
      state = report.assurance();
      fault = report.fault().orElse("");
    } catch (DeciderException e) {
      if (Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
          .noneMatch(SQLDataException.class::isInstance)) {
        throw e;
      }
      state = Assurance.FAILED;
      fault = "the stored snapshot does not have its digest";
    }
    return Reply.page(
        "versions",
        "Verify receipt " + receipt.id(),
        "verify",
        "id",
        receipt.id(),
        "version",
        receipt.version(),
        "state",
        state == Assurance.ABSENT ? new Shown.Badge("Not signed", "wary") : assurance(state),
        "meaning",
        switch (state) {
          case VERIFIED ->
              "The receipt is unchanged, the snapshot has its digest, and a key that the Studio was started with signed it.";
          case SELF_CONSISTENT ->
              "The receipt and the snapshot agree, but the key that signed it is not one that the Studio was started with. A forger could have used such a key.";
          case ABSENT ->
              "The receipt and the snapshot agree, but the ledger was not signed then, so anyone could have made both.";
          case FAILED -> "Do not trust this version: " + fault + '.';
        });
  }
}
