package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One version of the policies. Immutable. */
public final class Rules {
  /** The largest size of a policy file or a snapshot. */
  public static final int MAX_SIZE = 3 * 1024 * 1024;

  public static final Rules NONE = new Rules(Map.of(), Map.of(), List.of());
  static final String FORMAT = "boundpermit-policy/1";

  private static final Pattern PLACE = Pattern.compile("^line \\d+, policies\\[(\\d+)]\\.");

  final NavigableMap<String, Rule> byType;
  final NavigableMap<String, Effect> effects;
  private final String snapshot;
  private final String version;
  private final List<String> refusals;

  Rules(Map<String, Rule> byType, Map<String, Effect> effects, List<String> refusals) {
    this.byType = new TreeMap<>(byType);
    this.effects = new TreeMap<>(effects);
    this.refusals = refusals;
    snapshot =
        JsonWriter.ascii(
            CanonicalJson.write(
                Map.of(
                    "format", FORMAT,
                    "policies", this.byType.values().stream().map(Rule::json).toList(),
                    "effects", Snapshots.each(effects, Effect::json))));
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
