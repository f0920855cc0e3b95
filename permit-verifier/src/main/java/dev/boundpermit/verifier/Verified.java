package dev.boundpermit.verifier;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Action;
import dev.boundpermit.verifier.http.Response;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import java.util.List;
import java.util.Map;

/**
 * All thirteen steps held, and the permit is used up. Carry out {@link #action} once, and then say
 * what happened with one of the three methods that take a response.
 *
 * <p>Until then a retry is told to come back later. If none is ever called, the record stays open:
 * the permit is never granted again.
 *
 * <p>Each of the three throws {@link IllegalStateException} if the record is no longer open, and
 * whatever the store throws if it is down. After the latter it may be called again.
 */
public final class Verified implements Verdict {
  private final Call call;
  private final ConsumeStore store;
  private final String key;
  private final int maxResponseBytes;

  Verified(Call call, ConsumeStore store, String key, int maxResponseBytes) {
    this.call = call;
    this.store = store;
    this.key = key;
    this.maxResponseBytes = maxResponseBytes;
  }

  /** Returns the permit. */
  public Permit permit() {
    return call.permit();
  }

  /** Returns the name of the type whose route the request is on. The permit grants it. */
  public String actionType() {
    return call.actionType();
  }

  /** Returns what was authorized. Act on this, not on your own reading of the request. */
  public Action action() {
    return call.action();
  }

  /**
   * Stores that the action was carried out, with the response for any repeat. Of a response past
   * {@link SizeLimits#withStoredResponseBytes} only the status is stored.
   *
   * @param actionId your own name for the effect, such as the transfer's id; 1 to 1,024 characters
   */
  @CanIgnoreReturnValue
  public Completion effected(String actionId, Response response) {
    return complete(Completion.effected(actionId, response));
  }

  /**
   * Stores that you are certain that nothing was done. When in doubt, use {@link #effectUnknown}.
   */
  @CanIgnoreReturnValue
  public Completion nothingDone(Response response) {
    return complete(Completion.nothingDone(response));
  }

  /** Stores that the action may or may not have been carried out, as after a timeout. */
  @CanIgnoreReturnValue
  public Completion effectUnknown(Response response) {
    return complete(Completion.effectUnknown(response));
  }

  @Override
  public String toString() {
    return "verified";
  }

  /** The action has run by now, so a large response must not keep its outcome from being stored. */
  private Completion complete(Completion whole) {
    Completion stored =
        sizeOf(whole.response()) > maxResponseBytes ? whole.omittingResponse() : whole;
    if (!store.complete(key, stored)) {
      throw new IllegalStateException("the reservation is no longer open: it is completed once");
    }
    return stored;
  }

  private static long sizeOf(Response response) {
    long size = response.body().length;
    for (Map.Entry<String, List<String>> field : response.headers().entrySet()) {
      for (String line : field.getValue()) {
        size += field.getKey().length() + line.length();
      }
    }
    return size;
  }
}
