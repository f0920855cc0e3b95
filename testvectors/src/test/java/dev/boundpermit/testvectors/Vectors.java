package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Generates the cases. Each expectation is written from the protocol; no verifier is asked. */
final class Vectors {
  private final Map<String, String> files = new TreeMap<>();

  private Vectors() {}

  /** Returns each file's text, by its name. */
  static Map<String, String> generate() {
    Vectors vectors = new Vectors();
    DraftVectors.addTo(vectors);
    FormVectors.addTo(vectors);
    IssuerVectors.addTo(vectors);
    LifetimeVectors.addTo(vectors);
    ScopeVectors.addTo(vectors);
    SignatureVectors.addTo(vectors);
    RouteVectors.addTo(vectors);
    RoutingVectors.addTo(vectors);
    ParameterVectors.addTo(vectors);
    BodyVectors.addTo(vectors);
    WholeBodyVectors.addTo(vectors);
    ActionLimitVectors.addTo(vectors);
    MeaningVectors.addTo(vectors);
    DecisionVectors.addTo(vectors);
    StatusVectors.addTo(vectors);
    KeySetVectors.addTo(vectors);
    ConsumeVectors.addTo(vectors);
    CloseVectors.addTo(vectors);
    ConfirmationVectors.addTo(vectors);
    return vectors.files;
  }

  Expect verified() {
    return expect("status", "verified");
  }

  Expect repeat() {
    return expect("status", "repeat");
  }

  Expect closed(String outcome) {
    return expect("status", "closed", "outcome", outcome);
  }

  Expect refused(int step, String reason) {
    return expect("status", "refused", "step", step, "reason", reason);
  }

  Expect conflict(boolean retryable) {
    return expect(
        "status", "refused", "step", 13, "reason", "idempotency-conflict", "retryable", retryable);
  }

  Expect couldNotCheck(String dependency) {
    return expect("status", "could-not-check", "dependency", dependency);
  }

  /** Adds a case. Its trust is that of its first exchange. */
  void add(String id, String about, Expect.Turn... turns) {
    Map<String, Object> json = JsonTrees.object("id", id, "about", about);
    List<Object> exchanges = new ArrayList<>();
    for (Expect.Turn turn : turns) {
      RequestDraft draft = new RequestDraft(id);
      turn.change().accept(draft);
      json.putIfAbsent("trust", draft.trust);
      Map<String, Object> exchange =
          JsonTrees.object("now", draft.now, "request", draft.wire().json());
      if (!draft.world.isEmpty()) {
        exchange.put("world", draft.world);
      }
      if (draft.leftOpen || draft.effectUnknown) {
        exchange.put("then", draft.leftOpen ? "open" : "effect-unknown");
      }
      exchange.put("expect", turn.expect().json());
      exchanges.add(exchange);
    }
    json.put("exchanges", exchanges);
    add(id, json);
  }

  void add(String id, Map<String, Object> json) {
    Map<String, Object> marked =
        JsonTrees.object("id", id, "about", json.get("about"), "rules", Marks.of(id).rules());
    marked.putAll(json);
    assertThat(files.put(id + ".json", layOut(marked, "") + '\n')).as("an earlier " + id).isNull();
  }

  private Expect expect(Object... members) {
    return new Expect(this, JsonTrees.object(members));
  }

  /** Puts what is short, and each header line, on one line. */
  private static String layOut(Object value, String indent) {
    String compact = JsonWriter.compact(value);
    String inner = indent + "  ";
    if (compact.length() > 110 && value instanceof Map<?, ?> members) {
      return members.entrySet().stream()
          .map(
              member ->
                  inner
                      + JsonWriter.compact(member.getKey())
                      + ": "
                      + layOut(member.getValue(), inner))
          .collect(Collectors.joining(",\n", "{\n", '\n' + indent + '}'));
    } else if (compact.length() > 110
        && value instanceof List<?> list
        && !(list.get(0) instanceof String)) {
      return list.stream()
          .map(element -> inner + layOut(element, inner))
          .collect(Collectors.joining(",\n", "[\n", '\n' + indent + ']'));
    }
    return compact;
  }
}
