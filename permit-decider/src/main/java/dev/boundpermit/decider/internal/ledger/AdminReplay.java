package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Role;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The part of {@link LedgerReplay} that follows the principals, and checks that two admins asked
 * for each change that needed them.
 */
final class AdminReplay {
  final PrincipalDirectory principals = new PrincipalDirectory();

  private final Map<Long, LedgerRow> requests = new HashMap<>();
  private long lastRatification;
  private boolean needsSecondAdmin;

  void request(LedgerRow row) {
    requests.put(row.seq(), row);
  }

  void ratification(LedgerRow row) {
    if (needsSecondAdmin) {
      requireTwoAdmins(
          row, SecondAdminRule.ratification(lastRatification, row.string("policy_version")));
    }
    requests.clear();
    lastRatification = row.seq();
    needsSecondAdmin = row.has("second_admin");
  }

  void principal(LedgerRow row) {
    PrincipalRecord.Event event =
        EnumCodes.constant(PrincipalRecord.Event.class, row.string("event"));
    PrincipalSettings after =
        event == PrincipalRecord.Event.REMOVED ? null : PrincipalSettings.recorded(row);
    String name = row.string("name");
    if (needsSecondAdmin
        && SecondAdminRule.covers(
            principals,
            event,
            name,
            after == null ? null : after.role(),
            ActorIdentity.recorded(row))) {
      Duration overlap = row.optional("overlap").map(Duration::parse).orElse(null);
      requireTwoAdmins(row, SecondAdminRule.principal(principals, event, name, after, overlap));
    }
    principals.follow(row);
  }

  private void requireTwoAdmins(LedgerRow row, String change) {
    LedgerRow request = requests.remove(row.number("requested_in"));
    ActorIdentity second = ActorIdentity.recorded(row);
    if (request == null
        || !SecondAdminRule.stands(request, change, principals)
        || !row.createdAt().isBefore(request.createdAt().plus(SecondAdminRule.REQUEST_LIFETIME))
        || request.string("by").equals(second.name())
        || principals
            .author(second, row.seq())
            .filter(admin -> admin.role() == Role.ADMIN)
            .isEmpty()) {
      throw new FormatException(
          "it makes a change that needs two admins, and two did not ask for it");
    }
  }
}
