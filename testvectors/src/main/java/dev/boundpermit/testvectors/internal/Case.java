package dev.boundpermit.testvectors.internal;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One conformance case: a trust, and exchanges that run in order against one new store. */
public final class Case {
  private final String id;
  private final Trust trust;
  private final List<Exchange> exchanges = new ArrayList<>();
  private final List<Members> written = new ArrayList<>();

  private Case(String id, Members json) {
    this.id = id;
    String trustText = JsonWriter.compact(json.object("trust").values());
    try {
      trust = Trust.parseJson(trustText);
    } catch (FormatException e) {
      // The line would be that of the text just written, not of the case's file.
      throw new FormatException(
              Objects.toString(e.getMessage()).replaceFirst("^line 1[,:] ", ""), e)
          .at("trust");
    }
    for (Object exchange : json.list("exchanges")) {
      Members members = Members.of("exchanges[" + written.size() + ']', exchange);
      written.add(members);
      exchanges.add(Exchange.read(members));
    }
    if (exchanges.isEmpty()) {
      throw json.fault("exchanges", "a case needs at least one");
    }
  }

  /** Reads a case, or throws {@link FormatException}. */
  public static Case parse(String text) {
    return of(StrictJson.object(text, JsonLimits.HIGHEST));
  }

  /** Does what {@link #parse} does, for JSON that was read already. */
  public static Case of(Map<String, @Nullable Object> members) {
    Members json = new Members("", members);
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

  /** Runs the exchanges against an empty store, without looking at what they expect. */
  public List<Verdict> run(ConsumeStore store) {
    return exchanges.stream().map(exchange -> exchange.run(trust, store)).toList();
  }

  /** Runs the exchanges against an empty store, and describes the first that went otherwise. */
  public Optional<String> failure(ConsumeStore store) {
    List<Verdict> verdicts = run(store);
    for (int i = 0; i < verdicts.size(); i++) {
      Object expected = written.get(i).values().get("expect");
      if (!Results.of(verdicts.get(i)).equals(expected)) {
        return Optional.of(
            "exchange "
                + (i + 1)
                + (expected == null ? " has no expect" : " expects " + JsonWriter.brief(expected))
                + "; it was: "
                + verdicts.get(i));
      }
    }
    return Optional.empty();
  }
}
