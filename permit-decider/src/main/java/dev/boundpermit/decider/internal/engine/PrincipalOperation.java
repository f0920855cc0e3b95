package dev.boundpermit.decider.internal.engine;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.Role;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.Credential;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.PrincipalDirectory;
import dev.boundpermit.decider.internal.ledger.PrincipalRecord;
import dev.boundpermit.decider.internal.ledger.PrincipalRecord.Event;
import dev.boundpermit.decider.internal.ledger.PrincipalSettings;
import dev.boundpermit.decider.internal.ledger.SecondAdminRule;
import dev.boundpermit.decider.internal.store.AccessCheck;
import dev.boundpermit.decider.internal.store.ChangeRequests;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.ProposalGrants;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** Adds, changes or removes one principal, or rotates its key. */
public record PrincipalOperation(DeciderTransaction transaction, String name, ActorIdentity by) {
  private static final int MOST_KEYS = 16;

  public void add(PrincipalSettings settings, String keyHash) throws SQLException {
    for (PrincipalRecord other : transaction.principals().all()) {
      if (other.name().equalsIgnoreCase(name)) {
        throw DeciderFailure.conflict(
            "there is already a principal " + other.name() + "; rotate its key, or change it");
      }
    }
    record(
        Event.ADDED,
        settings,
        List.of(new PrincipalRecord.Key(keyHash, null)),
        null,
        "add " + name + " with " + settings.inWords());
  }

  public void change(PrincipalSettings settings) throws SQLException {
    PrincipalRecord before = existing();
    if (before.settings().equals(settings)) {
      throw DeciderFailure.conflict("nothing would change: " + name + " has " + settings.inWords());
    }
    requireAdminsLeft(before, settings.role());
    record(
        Event.CHANGED,
        settings,
        new AccessCheck(transaction).liveKeys(before),
        null,
        "give " + name + ' ' + settings.inWords());
    recount(before, settings.role());
  }

  public void changeGroups(Credential read, SortedSet<String> groups) throws SQLException {
    PrincipalSettings now =
        new AccessCheck(transaction).principal(name, read, Role.values()).settings();
    if (!now.groups().equals(groups)) {
      change(new PrincipalSettings(now.role(), groups, now.thumbprints()));
    }
  }

  /** Adds a key. The others last for the overlap, unless they would expire sooner. */
  public void rotate(String keyHash, Duration overlap) throws SQLException {
    PrincipalRecord principal = existing();
    Instant end = transaction.now().plus(overlap);
    List<PrincipalRecord.Key> keys = new ArrayList<>();
    if (!overlap.isZero()) {
      for (PrincipalRecord.Key key : new AccessCheck(transaction).liveKeys(principal)) {
        keys.add(
            key.expiresAt() != null && key.expiresAt().isBefore(end)
                ? key
                : new PrincipalRecord.Key(key.hash(), end));
      }
    }
    if (keys.size() >= MOST_KEYS) {
      throw DeciderFailure.conflict(
          name
              + " has "
              + MOST_KEYS
              + " keys that still work; wait for one to expire, or rotate with no overlap");
    }
    keys.add(new PrincipalRecord.Key(keyHash, null));
    record(
        Event.ROTATED,
        principal.settings(),
        keys,
        overlap,
        "rotate the key of " + name + ", with an overlap of " + overlap.toSeconds() + " s");
  }

  public void remove() throws SQLException {
    PrincipalRecord before = existing();
    requireAdminsLeft(before, null);
    record(Event.REMOVED, null, List.of(), null, "remove " + name);
    recount(before, null);
  }

  private PrincipalRecord existing() throws SQLException {
    return transaction
        .principals()
        .find(name)
        .orElseThrow(() -> DeciderFailure.notFound("there is no principal " + quote(name)));
  }

  private void requireAdminsLeft(PrincipalRecord before, @Nullable Role after) throws SQLException {
    if (transaction.rules().needsSecondAdmin()
        && before.role() == Role.ADMIN
        && after != Role.ADMIN
        && transaction.principals().admins() <= SecondAdminRule.FEWEST_ADMINS) {
      throw DeciderFailure.conflict(
          "the policies have second_admin, so two admins must be left; add another admin first");
    }
  }

  /** Counts the grants again, if the principal was an approver or has become one. */
  private void recount(PrincipalRecord before, @Nullable Role after) throws SQLException {
    if (before.role().mayApprove() || (after != null && after.mayApprove())) {
      ProposalGrants.inForce(transaction).recountAll();
    }
  }

  private void record(
      Event event,
      @Nullable PrincipalSettings after,
      List<PrincipalRecord.Key> keys,
      @Nullable Duration overlap,
      String description)
      throws SQLException {
    PrincipalDirectory principals = transaction.principals();
    Map<String, @Nullable Object> members =
        by.with(
            JsonValues.members(
                "event",
                EnumCodes.code(event),
                "name",
                name,
                "overlap",
                overlap == null ? null : overlap.toString()));
    if (transaction.rules().needsSecondAdmin()
        && SecondAdminRule.covers(
            principals, event, name, after == null ? null : after.role(), by)) {
      long request =
          new ChangeRequests(transaction)
              .requireSecondAdmin(
                  by,
                  SecondAdminRule.principal(principals, event, name, after, overlap),
                  name,
                  description,
                  List.of());
      members.put("requested_in", request);
      members.put("requested_by", transaction.row(request).string("by"));
    } else if (transaction.rules().needsSecondAdmin()
        && !by.isPrincipal()
        && !SecondAdminRule.isFirstAdmin(principals, event, after == null ? null : after.role())) {
      // A new agent has new budgets, so it too must be traced to an admin.
      throw DeciderFailure.forbidden(
          "the policies have second_admin, so only a principal with the role admin can change principals, with their own key");
    }
    if (after != null) {
      members.putAll(after.json());
      members.put("keys", keys.stream().map(PrincipalRecord.Key::json).toList());
    }
    transaction.append(LedgerRow.Kind.PRINCIPAL, members);
  }
}
