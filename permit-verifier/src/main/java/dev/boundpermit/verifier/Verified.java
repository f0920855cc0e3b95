package dev.boundpermit.verifier;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Action;
import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.trust.ActionType;
import java.sql.Connection;
import java.util.Optional;

/**
 * The request passed all thirteen steps, and its permit is used up. Carry out {@link #action} once.
 * Then report the result once, with {@code effected}, {@link #nothingDone} or {@link
 * #effectUnknown}, and send the {@link Conclusion#response}. Thread-safe.
 *
 * <p>Until you report it, a retry is told to come back later. If you never do, the record stays
 * open, and the permit is still never granted again. Reporting twice throws {@code
 * IllegalStateException}. A store that fails does not throw here: see {@link
 * Conclusion#storeFailure}.
 */
public final class Verified implements Verdict {
  private final Call call;
  private final Completer completer;

  Verified(Call call, Completer completer) {
    this.call = call;
    this.completer = completer;
  }

  /** Returns the permit. */
  public Permit permit() {
    return call.permit();
  }

  /** Returns the name of the type whose route the request is on. The permit grants it. */
  public String actionType() {
    return call.actionType();
  }

  /** Returns that type's settings, from the trust under which the request was verified. */
  public ActionType typeSettings() {
    return call.type;
  }

  /** Returns what was authorized. Act on this, not on your own reading of the request. */
  public Action action() {
    return call.action();
  }

  /**
   * Stores that the action was carried out, with the response for any repeat. {@code Set-Cookie} is
   * not stored, nor a body past {@link SizeLimits#withStoredResponseBytes}.
   *
   * @param actionId your own name for the effect, such as the transfer's id; 1 to 256 characters
   */
  @CanIgnoreReturnValue
  public Conclusion effected(String actionId, Response response) {
    return completer.conclude(Completion.effected(actionId, response));
  }

  /**
   * Does what {@link #effected(String, Response)} does, inside your own transaction in the store's
   * database, so that the effect and the result commit together or not at all. Send the response
   * only once you have committed.
   *
   * <p>If you roll back, you may call this again, or {@link #nothingDone}. Any later call first
   * asks the store: if the transaction did commit, it returns this conclusion in place of its own,
   * and if it did not, {@code effected} is stored as effect-unknown. If the store cannot say, the
   * response is a 503 that asks for the same request again. The audit log gets the confirmation
   * only from such a later call, so make one after your commit too.
   *
   * @throws dev.boundpermit.verifier.store.ConsumeStoreException if the record is no longer open,
   *     as when an operator has resolved it. The transaction has then failed, and cannot commit
   * @throws UnsupportedOperationException if the store is not in PostgreSQL, MySQL or MariaDB
   */
  @CanIgnoreReturnValue
  public Conclusion effected(Connection transaction, String actionId, Response response) {
    return completer.concludeIn(transaction, Completion.effected(actionId, response));
  }

  /**
   * Stores that you are certain that nothing was done. When in doubt, use {@link #effectUnknown}.
   */
  @CanIgnoreReturnValue
  public Conclusion nothingDone(Response response) {
    return completer.conclude(Completion.nothingDone(response));
  }

  /** Stores that the action may or may not have been carried out, as after a timeout. */
  @CanIgnoreReturnValue
  public Conclusion effectUnknown(Response response) {
    return completer.conclude(Completion.effectUnknown(response));
  }

  /**
   * Returns the final result, once you have reported it. A result that was reported inside a
   * transaction is not final, since that may be rolled back.
   */
  public Optional<Conclusion> conclusion() {
    return completer.conclusion();
  }

  @Override
  public String toString() {
    return "verified";
  }
}
