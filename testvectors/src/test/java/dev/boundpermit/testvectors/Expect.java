package dev.boundpermit.testvectors;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.signedrequests.RequestDraft;
import java.util.Map;
import java.util.function.Consumer;

/** What an exchange must give. It takes cases, so that a rule's cases stand together. */
record Expect(Vectors vectors, Map<String, Object> json) {
  /** An exchange of a longer case. */
  record Turn(Expect expect, Consumer<RequestDraft> change) {}

  /** Adds a case of one exchange. */
  @CanIgnoreReturnValue
  Expect when(String id, String about, Consumer<RequestDraft> change) {
    vectors.add(id, about, on(change));
    return this;
  }

  /** Adds a case in which the untouched request follows, and must still be verified. */
  @CanIgnoreReturnValue
  Expect permitUnusedWhen(String id, String about, Consumer<RequestDraft> change) {
    vectors.add(
        id, about + " The permit still works afterwards.", on(change), vectors.verified().asIs());
    return this;
  }

  Turn on(Consumer<RequestDraft> change) {
    return new Turn(this, change);
  }

  Turn asIs() {
    return on(draft -> {});
  }
}
