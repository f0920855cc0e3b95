package dev.boundpermit.server.studio.edit;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * Changes a setting of a rule by touching only the parts of it that differ, so that each comment
 * stays beside what it is about.
 */
record SmallestChange(String type) {
  /** The order of these lists is the same in the form as in the file. */
  private static final Set<String> ROWS = Set.of("limits", "approval");

  /** It replaces the whole setting, unless the smaller change gives the very same policies. */
  PolicyText apply(
      PolicyText text, String setting, @Nullable Object before, @Nullable Object after) {
    PolicyText whole = text.withSetting(type, setting, after);
    try {
      PolicyText small = patched(text, List.of(setting), before, after);
      Optional<PolicySet> meant = PolicyCheck.of(whole.text()).policies();
      return meant.isPresent() && meant.equals(PolicyCheck.of(small.text()).policies())
          ? small
          : whole;
    } catch (FormatException | YAMLException e) {
      return whole;
    }
  }

  private PolicyText patched(
      PolicyText text, List<Object> path, @Nullable Object before, @Nullable Object after) {
    if (Objects.equals(before, after)) {
      return text;
    }
    Node node = text.at(type, path);
    if (before instanceof Map<?, ?> old
        && after instanceof Map<?, ?> now
        && node instanceof MappingNode own
        && !own.getValue().isEmpty()) {
      PolicyText changed = text;
      // What is new comes first, so that the mapping is never empty.
      for (Object name :
          Stream.concat(now.keySet().stream(), old.keySet().stream()).distinct().toList()) {
        changed = patched(changed, extended(path, name), old.get(name), now.get(name));
      }
      return changed;
    } else if (path.size() == 1
        && ROWS.contains(path.get(0))
        && before instanceof List<?> old
        && after instanceof List<?> now
        && node instanceof SequenceNode rows
        && rows.getValue().size() == old.size()) {
      return rows(text, path, old, now);
    } else if (text.at(type, path.subList(0, path.size() - 1)) instanceof MappingNode owner
        && path.get(path.size() - 1) instanceof String name) {
      return text.put(owner, name, after);
    }
    throw new FormatException("the file is laid out otherwise than the form");
  }

  private PolicyText rows(PolicyText text, List<Object> path, List<?> old, List<?> now) {
    PolicyText changed = text;
    List<Object> kept = new ArrayList<>(old);
    for (int i = old.size() - 1; i >= 0 && kept.size() > now.size(); i--) {
      if (!now.contains(old.get(i))
          && changed.at(type, path) instanceof SequenceNode rows
          && rows.getValue().get(i) instanceof MappingNode row) {
        changed = changed.removed(rows, row);
        kept.remove(i);
      }
    }
    for (int i = 0; i < now.size(); i++) {
      if (i < kept.size()) {
        changed = patched(changed, extended(path, i), kept.get(i), now.get(i));
      } else if (changed.at(type, path) instanceof SequenceNode rows) {
        changed = changed.appended(rows, PolicyData.object(now.get(i)));
      }
    }
    return changed;
  }

  private static List<Object> extended(List<Object> path, Object step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
