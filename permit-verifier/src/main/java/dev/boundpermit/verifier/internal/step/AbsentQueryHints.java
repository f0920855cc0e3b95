package dev.boundpermit.verifier.internal.step;

import dev.boundpermit.core.internal.http.SignatureBase.AbsentQuery;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which agents sign an absent query as the empty text, so that their form is tried first.
 * A hint only orders the two checks, so one that is lost or wrong changes no verdict. Thread-safe.
 */
final class AbsentQueryHints {
  private static final int SLOTS = 4096;

  /** Keys that share a slot take it from each other, which bounds the memory. */
  private final AtomicReferenceArray<@Nullable String> thumbprints =
      new AtomicReferenceArray<>(SLOTS);

  /** Returns both forms, with the one that this key last signed first. */
  List<AbsentQuery> formsFor(String thumbprint) {
    return thumbprint.equals(thumbprints.get(slot(thumbprint)))
        ? List.of(AbsentQuery.EMPTY, AbsentQuery.QUESTION_MARK)
        : List.of(AbsentQuery.QUESTION_MARK, AbsentQuery.EMPTY);
  }

  /** Notes that this key has signed the form that was tried second. */
  void correct(String thumbprint, AbsentQuery signed) {
    thumbprints.set(slot(thumbprint), signed == AbsentQuery.EMPTY ? thumbprint : null);
  }

  private static int slot(String thumbprint) {
    return Math.floorMod(thumbprint.hashCode(), SLOTS);
  }
}
