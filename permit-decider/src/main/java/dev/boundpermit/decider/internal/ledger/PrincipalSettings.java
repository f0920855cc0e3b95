package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.Role;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a principal may do.
 *
 * @param thumbprints the only keys that an agent's permits may be bound to; empty if any may be
 */
public record PrincipalSettings(
    Role role, SortedSet<String> groups, SortedSet<String> thumbprints) {
  static PrincipalSettings recorded(LedgerRow row) {
    return new PrincipalSettings(
        EnumCodes.constant(Role.class, row.string("role")),
        new TreeSet<>(row.strings("groups")),
        new TreeSet<>(row.strings("presenter_key_thumbprints")));
  }

  public Map<String, @Nullable Object> json() {
    return JsonValues.members(
        "role",
        role.code(),
        "groups",
        List.copyOf(groups),
        "presenter_key_thumbprints",
        thumbprints.isEmpty() ? null : List.copyOf(thumbprints));
  }

  /** Returns them for people, such as "the role approve and the group finance". */
  public String inWords() {
    return "the role "
        + role.code()
        + (groups.isEmpty()
            ? " and no group"
            : (groups.size() == 1 ? " and the group " : " and the groups ")
                + String.join(", ", groups));
  }
}
