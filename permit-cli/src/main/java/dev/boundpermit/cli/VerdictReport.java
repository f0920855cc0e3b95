package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.CloseRequest;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.testvectors.internal.Results;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A verdict, for whoever debugs an integration.
 *
 * @param durable whether step 13 ran against a store that remembers
 */
record VerdictReport(Verdict verdict, Request request, boolean durable) {
  private static final Set<Step> NOT_FOR_A_CLOSE =
      Set.of(Step.SCOPE, Step.CURRENTNESS, Step.MANDATE, Step.POLICY);

  Map<String, @Nullable Object> json() {
    Map<String, @Nullable Object> json = new LinkedHashMap<>(Results.of(verdict));
    json.put("consumed", durable && verdict instanceof Verified);
    json.putAll(facts());
    return json;
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    for (Step step : Step.values()) {
      lines.add("%2s  %-12s %s".formatted(step.number(), step.code(), resultOf(step)));
    }
    lines.add("");
    lines.add(
        verdict.fold(
            verified -> "verified",
            repeat -> "repeat: this request was verified before; do not act again",
            refused ->
                "refused at step " + refused.step().number() + ": " + refused.reason().code(),
            unchecked -> "could-not-check: " + unchecked.dependency().code()));
    facts().forEach((name, value) -> addFact(lines, name.replace('_', ' '), value));
    if (!durable) {
      lines.add("Nothing was consumed: there is no --store.");
    }
    return lines;
  }

  private String resultOf(Step step) {
    Optional<Step> last =
        verdict.fold(
            verified -> Optional.of(Step.CONSUME),
            repeat -> Optional.of(Step.CONSUME),
            refused -> Optional.of(refused.step()),
            CouldNotCheck::step);
    if (last.isEmpty()
        || step.compareTo(last.get()) > 0
        || (CloseRequest.matches(request) && NOT_FOR_A_CLOSE.contains(step))) {
      return "not run";
    } else if (step != last.get()) {
      return "ok";
    }
    return verdict.fold(
        verified -> durable ? "ok: the permit is now used up" : "not checked: no store",
        repeat -> "repeat",
        refused -> "REFUSED: " + refused.reason().code(),
        unchecked -> "COULD NOT CHECK: " + unchecked.dependency().code());
  }

  private Map<String, @Nullable Object> facts() {
    return verdict.fold(
        verified ->
            Subcommand.members(
                "issuer",
                verified.permit().issuer(),
                "subject",
                verified.permit().subject(),
                "jti",
                verified.permit().id(),
                "type",
                verified.actionType(),
                "action",
                verified.action().members()),
        repeat ->
            Subcommand.members(
                "issuer",
                repeat.permit().issuer(),
                "jti",
                repeat.permit().id(),
                "outcome",
                repeat.completion().outcome().code()),
        this::factsOf,
        unchecked -> Subcommand.members("detail", unchecked.detail()));
  }

  private Map<String, @Nullable Object> factsOf(Refused refused) {
    Map<String, @Nullable Object> facts = Subcommand.members("detail", refused.detail());
    refused.expected().ifPresent(text -> facts.put("expected", text));
    refused.found().ifPresent(text -> facts.put("found", text));
    refused.signatureBase().ifPresent(text -> facts.put("signature_base", text));
    if (refused.step() == Step.CONTENT
        && new String(request.body(), ISO_8859_1).matches("(?s).*[\r\n].*")) {
      facts.put(
          "hint",
          "the body has a line ending, which an editor may have added or changed; only what follows Content-Length's bytes is ignored");
    }
    return facts;
  }

  private static void addFact(List<String> lines, String name, @Nullable Object value) {
    if (name.equals("signature base")) {
      lines.add("  signature base:");
      String.valueOf(value).lines().forEach(lines::add);
    } else {
      lines.add(
          "  %-9s %s"
              .formatted(
                  name + ':', value instanceof String text ? text : JsonWriter.compact(value)));
    }
  }
}
