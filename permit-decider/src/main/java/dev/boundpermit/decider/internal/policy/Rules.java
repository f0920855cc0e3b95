package dev.boundpermit.decider.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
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

/** One version of the policies. Immutable. */
public final class Rules {
  /** The most that a file or a snapshot may have. */
  public static final int MAX_SIZE = 3 * 1024 * 1024;

  public static final Rules NONE = new Rules(Map.of(), Map.of());
  static final String FORMAT = "boundpermit-policy/1";

  final NavigableMap<String, Rule> byType;
  final NavigableMap<String, Effect> effects;
  private final String snapshot;
  private final String version;
  private final List<String> refusals;

  Rules(Map<String, Rule> byType, Map<String, Effect> effects) {
    this(byType, effects, snapshotOf(byType, effects), List.of());
  }

  Rules(
      Map<String, Rule> byType,
      Map<String, Effect> effects,
      String snapshot,
      List<String> refusals) {
    this.byType = new TreeMap<>(byType);
    this.effects = new TreeMap<>(effects);
    this.snapshot = snapshot;
    this.refusals = refusals;
    version = HexFormat.of().formatHex(Digests.sha256(snapshot.getBytes(UTF_8)));
  }

  private static String snapshotOf(Map<String, Rule> byType, Map<String, Effect> effects) {
    String snapshot =
        JsonWriter.ascii(
            CanonicalJson.write(
                Map.of(
                    "format", FORMAT,
                    "policies", new TreeMap<>(byType).values().stream().map(Rule::json).toList(),
                    "effects", Snapshots.each(effects, Effect::json))));
    if (snapshot.length() > MAX_SIZE) {
      throw new FormatException("written out, the policies have more than " + MAX_SIZE + " bytes");
    }
    return snapshot;
  }

  /** Returns why a stored version may not decide: it has rules that would have no effect. */
  public List<String> refusals() {
    return refusals;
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

  /** Returns those of some effects that are declared, in the order given. */
  public List<Effect> declared(Collection<String> names) {
    return names.stream()
        .filter(effects::containsKey)
        .map(name -> requireNonNull(effects.get(name)))
        .toList();
  }
}
