package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.decider.Role;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Which changes two admins must ask for, where the policies have {@code second_admin}. The first
 * admin's request is a row of the kind {@code change_request}, and the row of the change names it
 * in {@code requested_in}.
 */
public final class SecondAdminRule {
  /** How long the second admin has. */
  public static final Duration REQUEST_LIFETIME = Duration.ofHours(24);

  /** With fewer admins, nothing could ever be changed again. */
  public static final int FEWEST_ADMINS = 2;

  private SecondAdminRule() {}

  /**
   * Tells whether the rule covers a change to a principal. Rotating another approver's key is
   * covered, because the admin sees the new key. Adding admins is not covered until there are two.
   *
   * @param after null if it is removed
   */
  public static boolean covers(
      PrincipalDirectory principals,
      PrincipalRecord.Event event,
      String name,
      @Nullable Role after,
      ActorIdentity by) {
    Role before = principals.find(name).map(PrincipalRecord::role).orElse(null);

    return ((before != null && before.mayApprove()) || (after != null && after.mayApprove()))
        && !isOwnRotation(event, name, by)
        && !isFirstAdmin(principals, event, after);
  }

  /** Tells whether a change adds one of the first two admins, which nobody could do otherwise. */
  public static boolean isFirstAdmin(
      PrincipalDirectory principals, PrincipalRecord.Event event, @Nullable Role after) {
    return event == PrincipalRecord.Event.ADDED
        && after == Role.ADMIN
        && principals.admins() < FEWEST_ADMINS;
  }

  static boolean isOwnRotation(PrincipalRecord.Event event, String name, ActorIdentity by) {
    return event == PrincipalRecord.Event.ROTATED && by.isPrincipal() && by.name().equals(name);
  }

  /**
   * Names a change to the policies. It includes the last ratification's row, so a request is void
   * once any version has been ratified.
   */
  public static String ratification(long lastRatification, String version) {
    return Digests.ofTuple("ratification", Long.toString(lastRatification), version);
  }

  /**
   * Names a change to a principal. It includes that principal's latest change, so a request is void
   * after another.
   *
   * @param overlap how long the earlier keys last, if it is a rotation
   */
  public static String principal(
      PrincipalDirectory principals,
      PrincipalRecord.Event event,
      String name,
      @Nullable PrincipalSettings after,
      @Nullable Duration overlap) {
    return Digests.ofTuple(
        "principal",
        Long.toString(principals.latestChange(name)),
        EnumCodes.code(event),
        name,
        after == null ? "" : JsonWriter.compact(after.json()),
        overlap == null ? "" : overlap.toString());
  }

  /** Tells whether a request is for this change, and is by someone who is still an admin. */
  public static boolean stands(LedgerRow request, String change, PrincipalDirectory principals) {
    return request.string("change").equals(change)
        && principals
            .author(ActorIdentity.recorded(request), request.seq())
            .filter(admin -> admin.role() == Role.ADMIN)
            .isPresent();
  }
}
