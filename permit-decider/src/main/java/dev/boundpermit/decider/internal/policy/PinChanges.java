package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.PinnedTool;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Shows a newly pinned definition, or how it differs from the one before. Whoever ratifies it must
 * see every character, since the model reads the definition as instructions.
 */
final class PinChanges {
  /** Past this, the whole definition is easier to read. */
  private static final int MOST_DIFFERENCES = 20;

  private final List<String> sentences = new ArrayList<>();

  private PinChanges() {}

  static List<String> sentences(@Nullable PinnedTool before, @Nullable PinnedTool after) {
    if (after == null || after.equals(before)) {
      return List.of();
    }
    if (before != null) {
      PinChanges changes = new PinChanges();
      changes.compare("", before.members(), after.members());
      if (changes.sentences.size() <= MOST_DIFFERENCES) {
        return changes.sentences;
      }
    }
    return List.of("The pinned definition is " + Text.printable(after.json()) + '.');
  }

  private void compare(
      String pointer, Map<String, @Nullable Object> old, Map<String, @Nullable Object> now) {
    Set<String> names = new TreeSet<>(old.keySet());
    names.addAll(now.keySet());
    for (String name : names) {
      Object was = old.get(name);
      Object is = now.get(name);
      if (sentences.size() > MOST_DIFFERENCES
          || (old.containsKey(name) == now.containsKey(name) && Objects.equals(was, is))) {
        continue;
      }
      String at = pointer + '/' + name.replace("~", "~0").replace("/", "~1");
      Map<String, @Nullable Object> oldMembers = StrictJson.asObject(was);
      Map<String, @Nullable Object> newMembers = StrictJson.asObject(is);
      if (oldMembers != null && newMembers != null) {
        compare(at, oldMembers, newMembers);
      } else if (!old.containsKey(name)) {
        add(at, "is new, and is " + shown(is));
      } else if (!now.containsKey(name)) {
        add(at, "is removed. Before, it was " + shown(was));
      } else {
        add(at, "is now " + shown(is) + ". Before, it was " + shown(was));
      }
    }
  }

  private void add(String pointer, String change) {
    sentences.add("In the pinned definition, " + Phrases.quoted(pointer) + ' ' + change + '.');
  }

  private static String shown(@Nullable Object value) {
    return Text.printable(CanonicalJson.write(value));
  }
}
