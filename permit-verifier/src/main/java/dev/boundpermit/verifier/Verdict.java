package dev.boundpermit.verifier;

import java.util.function.Function;

/** What the verifier found. Act on {@link Verified} alone. */
public sealed interface Verdict permits Verified, Repeat, Refused, CouldNotCheck {
  /** Calls the one function for this kind of verdict, so that no kind can be overlooked. */
  default <T> T fold(
      Function<? super Verified, ? extends T> onVerified,
      Function<? super Repeat, ? extends T> onRepeat,
      Function<? super Refused, ? extends T> onRefused,
      Function<? super CouldNotCheck, ? extends T> onCouldNotCheck) {
    if (this instanceof Verified verified) {
      return onVerified.apply(verified);
    } else if (this instanceof Repeat repeat) {
      return onRepeat.apply(repeat);
    } else if (this instanceof Refused refused) {
      return onRefused.apply(refused);
    }
    return onCouldNotCheck.apply((CouldNotCheck) this);
  }
}
