package dev.boundpermit.server.studio.edit;

import dev.boundpermit.decider.PolicySet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings into a draft what was ratified after it began. Where both changed one setting, the draft's
 * stays.
 */
public final class DraftMerge {
  private PolicyText text;
  private boolean isWhole = true;

  public DraftMerge(String yaml, PolicySet base, PolicySet inForce) {
    text = new PolicyText(yaml);
    PolicyData own = PolicyData.of(PolicySet.parse(yaml));
    PolicyData old = PolicyData.of(base);
    PolicyData now = PolicyData.of(inForce);
    for (String type : differing(old.rules(), now.rules())) {
      rule(type, own.rule(type), old.rule(type), now.rule(type));
    }
    Map<String, Object> effects = PolicyData.object(own.rest().get("effects"));
    Map<String, Object> merged = new LinkedHashMap<>(effects);
    settings(
        effects,
        PolicyData.object(old.rest().get("effects")),
        PolicyData.object(now.rest().get("effects")),
        (name, value) -> merged.compute(name, (unused, before) -> value));
    if (!merged.equals(effects)) {
      text = text.withSetting("effects", merged.isEmpty() ? null : merged);
    }
    Stream.of(own, old, now).forEach(data -> data.rest().remove("effects"));
    settings(
        own.rest(), old.rest(), now.rest(), (name, value) -> text = text.withSetting(name, value));
  }

  public String yaml() {
    return text.text();
  }

  /** Tells whether every change could be brought in. */
  public boolean isWhole() {
    return isWhole;
  }

  private void rule(
      String type, Map<String, Object> own, Map<String, Object> old, Map<String, Object> now) {
    if (!own.isEmpty() && !old.isEmpty() && !now.isEmpty()) {
      settings(own, old, now, (name, value) -> text = text.withSetting(type, name, value));
    } else if (own.equals(old)) {
      text = now.isEmpty() ? text.withoutRule(type) : text.withRule(now);
    } else {
      isWhole &= own.equals(now);
    }
  }

  private void settings(
      Map<String, Object> own,
      Map<String, Object> old,
      Map<String, Object> now,
      BiConsumer<String, @Nullable Object> set) {
    for (String name : differing(old, now)) {
      if (Objects.equals(own.get(name), old.get(name))) {
        set.accept(name, now.get(name));
      } else {
        isWhole &= Objects.equals(own.get(name), now.get(name));
      }
    }
  }

  private static List<String> differing(Map<String, ?> one, Map<String, ?> other) {
    return Stream.concat(one.keySet().stream(), other.keySet().stream())
        .distinct()
        .filter(name -> !Objects.equals(one.get(name), other.get(name)))
        .toList();
  }
}
