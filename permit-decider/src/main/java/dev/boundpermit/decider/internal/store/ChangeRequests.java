package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.SecondAdminRule;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes a change wait until a second admin has asked for it too. See {@link SecondAdminRule}. */
public record ChangeRequests(DeciderTransaction transaction) {
  /**
   * Returns the row in which another admin asked for this change. If there is none, it records this
   * admin's request, and throws.
   *
   * @param name the principal that it changes, or null for a ratification
   * @param description what the change is, for the other admins to read
   * @param changes what a ratification would change, in sentences
   */
  public long requireSecondAdmin(
      ActorIdentity by,
      String change,
      @Nullable String name,
      String description,
      List<String> changes)
      throws SQLException {
    if (!by.isPrincipal()) {
      throw DeciderFailure.forbidden(
          "the policies have second_admin, so two principals with the role admin must each ask for this with their own key");
    }
    LedgerRow own = null;
    String other = "";
    for (LedgerRow request : waiting()) {
      if (request.string("change").equals(change)) {
        if (!request.string("by").equals(by.name())) {
          return request.seq();
        }
        own = request;
      } else if (Objects.equals(name, request.optional("name").orElse(null))) {
        other =
            ". That is not what "
                + request.string("by")
                + " has asked for, which is to "
                + request.string("description");
      }
    }
    if (own == null) {
      own =
          transaction.append(
              LedgerRow.Kind.CHANGE_REQUEST,
              by.with(
                  JsonValues.members(
                      "change",
                      change,
                      "name",
                      name,
                      "description",
                      description,
                      "changes",
                      changes.isEmpty() ? null : changes)));
    }
    throw new DeciderFailure(
        DeciderException.Kind.AWAITS_SECOND_ADMIN,
        "nothing is changed yet: a second admin must ask for the same change by "
            + own.createdAt().plus(SecondAdminRule.REQUEST_LIFETIME)
            + other,
        null);
  }

  /** Returns the requests that wait for a second admin, the oldest first. */
  public List<LedgerRow> waiting() throws SQLException {
    List<LedgerRow> requests = new ArrayList<>();
    for (LedgerRow request : recent()) {
      if (SecondAdminRule.stands(request, request.string("change"), transaction.principals())
          && request.optional("name").map(transaction.principals()::latestChange).orElse(0L)
              < request.seq()) {
        requests.add(request);
      }
    }
    return requests;
  }

  /** Returns the requests since the last ratification that have not expired. */
  private List<LedgerRow> recent() throws SQLException {
    List<LedgerRow> requests = new ArrayList<>();
    for (LedgerRow request :
        transaction.rowsAfter(
            new PolicyVersionTable(transaction).lastRatification(),
            LedgerRow.Kind.CHANGE_REQUEST)) {
      Instant expiry = request.createdAt().plus(SecondAdminRule.REQUEST_LIFETIME);
      if (ClockStep.latestSince(transaction, request.seq()).isBefore(expiry)
          && !ClockStep.isDatedAhead(transaction, request)) {
        requests.add(request);
      }
    }
    return requests;
  }
}
