package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.Outcome;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The result that you gave for a verified request, with the response to send. Immutable. */
public final class Conclusion {
  final Completion whole;
  private final @Nullable RuntimeException storeFailure;

  Conclusion(Completion whole, @Nullable RuntimeException storeFailure) {
    this.whole = whole;
    this.storeFailure = storeFailure;
  }

  /** Returns what the confirmation says was done. */
  public Outcome outcome() {
    return whole.outcome();
  }

  /** Returns the answer for the caller: the whole response that you gave, with its confirmation. */
  public Response response() {
    return ConfirmedResponses.confirmed(whole.response(), whole.confirmation().orElse(null));
  }

  /**
   * Returns why the result may not have been stored; this has been logged too. Send the response
   * anyway: the permit stays used. If the store was down, the verifier tries again for up to an
   * hour. An operator can resolve a record that stays unfinished with {@link Reservations}.
   */
  public Optional<RuntimeException> storeFailure() {
    return Optional.ofNullable(storeFailure);
  }
}
