package dev.boundpermit.decider.internal.policy;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one setting says, in plain words.
 *
 * @param topic the same for a setting's old and new statement, and for all the entries of a list
 *     whose entries have no name
 * @param clause completes "It says that"
 * @param counters for a limit, a name that changes exactly when its counters restart
 */
record Statement(String topic, String clause, @Nullable String counters) {
  static final String APPROVAL = "approval";
  static final String PARAM_EFFECTS = "param_effects";

  String sentence() {
    return clause.substring(0, 1).toUpperCase(Locale.ROOT) + clause.substring(1) + '.';
  }

  /** Names the list that it is in, if the order of that list is part of a version. */
  Optional<String> orderedList() {
    return Optional.ofNullable(
        switch (topic) {
          case APPROVAL -> "rules for approval";
          case PARAM_EFFECTS -> "effects that depend on a parameter";
          default -> counters == null ? null : "limits";
        });
  }
}
