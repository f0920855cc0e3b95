package dev.boundpermit.testvectors.internal;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.issuer.ConfirmationVerifier;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One conformance case: a recipient's exchanges against one new store, or a presenter's
 * confirmations.
 */
public final class Case {
  /** A result in the shape of {@code expect}, and in words. */
  record Result(Map<String, Object> json, String text) {}

  private final String id;
  private final String rules;
  private final CaseObject whole;
  private final List<Function<ConsumeStore, Result>> checks = new ArrayList<>();
  private final List<CaseObject> written = new ArrayList<>();

  private Case(String id, CaseObject json) {
    this.id = id;
    rules = json.choice("rules", "reference", "ours");
    whole = json;
    if (json.has("confirmations")) {
      ConfirmationVerifier verifier = CaseConfirmation.verifier(json.object("recipients"));
      for (CaseObject members : each(json, "confirmations")) {
        CaseConfirmation check = CaseConfirmation.read(members);
        checks.add(store -> check.run(verifier));
      }
    } else {
      Trust trust = trust(json);
      for (CaseObject members : each(json, "exchanges")) {
        CaseExchange exchange = CaseExchange.read(members);
        checks.add(
            store -> {
              Verdict verdict = exchange.run(trust, store);
              return new Result(Results.of(verdict), verdict.toString());
            });
      }
    }
  }

  /** Reads a case, or throws {@link FormatException}. */
  public static Case parse(String text) {
    return of(StrictJson.object(text, JsonLimits.HIGHEST));
  }

  /** Does what {@link #parse} does, for JSON that was read already. */
  public static Case of(Map<String, @Nullable Object> members) {
    CaseObject json = new CaseObject("", members);
    String id = json.string("id");
    try {
      return new Case(id, json);
    } catch (FormatException e) {
      throw e.at("case " + quote(id));
    }
  }

  public String id() {
    return id;
  }

  /** Returns its mark: {@code reference}, {@code ours}, or the empty text. */
  public String rules() {
    return rules;
  }

  GradeRow topic() {
    return whole.has("confirmations") ? GradeRow.CONFIRMATION : GradeRow.of(written);
  }

  /** Returns the case on one line, without what it expects. */
  String question() {
    List<Object> asked = new ArrayList<>();
    for (CaseObject check : written) {
      Map<String, @Nullable Object> members = new LinkedHashMap<>(check.values());
      members.remove("expect");
      asked.add(members);
    }
    Map<String, @Nullable Object> question = new LinkedHashMap<>(whole.values());
    question.put(whole.has("confirmations") ? "confirmations" : "exchanges", asked);
    return JsonWriter.compact(question);
  }

  /** Runs the case against an empty store, without looking at what it expects. */
  public List<Map<String, Object>> results(ConsumeStore store) {
    return checks.stream().map(check -> check.apply(store).json()).toList();
  }

  /** Runs the case against an empty store, and describes the first exchange that went otherwise. */
  public Optional<String> failure(ConsumeStore store) {
    for (int i = 0; i < checks.size(); i++) {
      Result result = checks.get(i).apply(store);
      if (!result.json().equals(written.get(i).values().get("expect"))) {
        return mismatch(i, result.text());
      }
    }
    return Optional.empty();
  }

  /** Does the same for another implementation's answer, whose results may have further members. */
  Optional<String> failure(Map<String, @Nullable Object> answer) {
    if (!(answer.get("results") instanceof List<?> results && results.size() == written.size())) {
      return Optional.of(
          answer.containsKey("error")
              ? "the command answered with the error " + JsonWriter.brief(answer.get("error"))
              : "the answer must have " + written.size() + " results");
    }
    for (int i = 0; i < results.size(); i++) {
      if (!(written.get(i).values().get("expect") instanceof Map<?, ?> expected
          && expected.containsKey("status")
          && results.get(i) instanceof Map<?, ?> result
          && result.entrySet().containsAll(expected.entrySet()))) {
        return mismatch(i, JsonWriter.brief(results.get(i)));
      }
    }
    return Optional.empty();
  }

  private Optional<String> mismatch(int index, String found) {
    Object expected = written.get(index).values().get("expect");
    return Optional.of(
        "exchange "
            + (index + 1)
            + (expected == null ? " has no expect" : " expects " + JsonWriter.brief(expected))
            + "; it was: "
            + found);
  }

  private List<CaseObject> each(CaseObject json, String name) {
    for (Object element : json.list(name)) {
      written.add(CaseObject.of(name + '[' + written.size() + ']', element));
    }
    if (written.isEmpty()) {
      throw json.fault(name, "a case needs at least one");
    }
    return written;
  }

  private static Trust trust(CaseObject json) {
    String text = JsonWriter.compact(json.object("trust").values());
    try {
      return Trust.parseJson(text);
    } catch (FormatException e) {
      // The line would be that of the text just written, not of the case's file.
      throw new FormatException(
              Objects.toString(e.getMessage()).replaceFirst("^line 1[,:] ", ""), e)
          .at("trust");
    }
  }
}
