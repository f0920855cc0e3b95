package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One version of the policies. Immutable. */
public final class Rules {
  /** The largest size of a policy file or a snapshot. */
  public static final int MAX_SIZE = 3 * 1024 * 1024;

  public static final Rules NONE = new Rules(Map.of(), Map.of(), false, List.of());

  /** The member of a decision's row that has the version of its {@link #excerpt}. */
  public static final String RULE_DIGEST = "rule_digest";

  static final String FORMAT = "boundpermit-policy/1";

  private static final Pattern PLACE = Pattern.compile("^line \\d+, policies\\[(\\d+)]\\.");

  final NavigableMap<String, Rule> byType;
  final NavigableMap<String, Effect> effects;

  /** By action type. Each is built when it is first needed, and then never changes. */
  private final Map<String, ParameterTree> shapes = new ConcurrentHashMap<>();

  /** By declared action type, likewise. */
  private final Map<String, Rules> excerpts = new ConcurrentHashMap<>();

  private final boolean secondAdmin;
  private final String snapshot;
  private final String version;
  private final List<String> refusals;

  Rules(
      Map<String, Rule> byType,
      Map<String, Effect> effects,
      boolean secondAdmin,
      List<String> refusals) {
    this.secondAdmin = secondAdmin;
    this.byType = new TreeMap<>(byType);
    this.effects = new TreeMap<>(effects);
    this.refusals = refusals;
    Map<String, Object> members =
        new HashMap<>(
            Map.of(
                "format",
                FORMAT,
                "policies",
                this.byType.values().stream().map(Rule::json).toList(),
                "effects",
                Snapshots.each(effects, Effect::json)));
    if (secondAdmin) {
      members.put("second_admin", true);
    }
    snapshot = JsonWriter.ascii(CanonicalJson.write(members));
    if (snapshot.length() > MAX_SIZE) {
      throw new FormatException("written out, the policies have more than " + MAX_SIZE + " bytes");
    }
    version = HexFormat.of().formatHex(Digests.sha256(snapshot.getBytes(US_ASCII)));
  }

  /**
   * Returns a message for each rule of a stored version that would have no effect. A newly read
   * file has none.
   */
  List<String> refusals() {
    return refusals;
  }

  /** Says why this version may not decide anything, if it may not. */
  public Optional<String> unusable() {
    return refusals.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "version "
                + version
                + " cannot decide, because not all of its rules would have an effect: "
                + withType(refusals.get(0))
                + (refusals.size() > 1 ? " (and " + (refusals.size() - 1) + " more)" : ""));
  }

  /**
   * Replaces a position in the snapshot with the policy's action type. The snapshot is one sorted
   * line, so its positions do not match the user's file.
   */
  private String withType(String refusal) {
    return PLACE
        .matcher(refusal)
        .replaceFirst(
            place ->
                Matcher.quoteReplacement(
                    "in the policy "
                        + quote(all().get(Integer.parseInt(place.group(1))).type())
                        + ", "));
  }

  /** Returns the canonical form, which is itself a policy file. */
  public String snapshot() {
    return snapshot;
  }

  public String version() {
    return version;
  }

  /**
   * Returns the rule for an action type and the effects that it can have, with nothing else. Its
   * snapshot can be shown without disclosing any other rule.
   */
  public Rules excerpt(String type) {
    Rule rule = byType.get(type);
    if (rule == null) {
      return NONE;
    }
    return excerpts.computeIfAbsent(
        type,
        unused -> {
          Map<String, Effect> own = new TreeMap<>(effects);
          own.keySet().retainAll(Set.copyOf(rule.possibleEffects()));
          return new Rules(Map.of(type, rule), own, false, List.of());
        });
  }

  /** Says in plain sentences what the rule for an action type and its effects demand. */
  public List<String> inWords(String type) {
    List<String> sentences = new ArrayList<>();
    Rules own = excerpt(type);
    own.byType.values().stream()
        .flatMap(rule -> PolicyStatements.of(rule).stream())
        .forEach(statement -> sentences.add(statement.sentence()));
    own.effects.forEach(
        (name, effect) ->
            PolicyStatements.of(effect)
                .forEach(
                    statement ->
                        sentences.add(
                            "Under the effect "
                                + Phrases.quoted(name)
                                + ", "
                                + statement.clause()
                                + '.')));
    return sentences;
  }

  /** Tells whether two admins must ask for a ratification, or a change to who may approve. */
  public boolean needsSecondAdmin() {
    return secondAdmin;
  }

  /** Returns every cap, the policies' before the effects'. */
  public List<Cap> caps() {
    return Stream.concat(
            byType.values().stream().map(Rule::caps), effects.values().stream().map(Effect::caps))
        .flatMap(List::stream)
        .toList();
  }

  /** Returns every limit, the policies' before the effects'. */
  public List<Limit> limits() {
    return Stream.concat(
            byType.values().stream().map(Rule::limits),
            effects.values().stream().map(Effect::limits))
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Says why an action's parameters are outside the bounds of its rule, if they are.
   *
   * @param applied the limits that apply to the action, its effects' included
   */
  public Optional<String> outOfBounds(
      Rule rule, Map<String, @Nullable Object> params, List<Limit> applied) {
    ParameterTree shape = shapes.computeIfAbsent(rule.type(), type -> rule.shape(limitsOf(rule)));
    return rule.bounds()
        .fault(params)
        .or(() -> shape.fault(params, rule.bounds().strict()))
        .or(() -> applied.stream().flatMap(limit -> limit.fault(params).stream()).findFirst());
  }

  /** Returns each limit that can apply under a rule, its effects' included. */
  public List<Limit> limitsOf(Rule rule) {
    return Stream.concat(
            rule.limits().stream(),
            declared(rule.possibleEffects()).stream().flatMap(effect -> effect.limits().stream()))
        .toList();
  }

  public List<Rule> all() {
    return List.copyOf(byType.values());
  }

  public Optional<Rule> rule(String type) {
    return Optional.ofNullable(byType.get(type));
  }

  /** Returns the declared effects that have these names, in the order given. */
  public List<Effect> declared(Collection<String> names) {
    return names.stream()
        .filter(effects::containsKey)
        .map(name -> requireNonNull(effects.get(name)))
        .toList();
  }
}
