package dev.boundpermit.core.audit;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;

/** Says which key must have signed each line of a log, as the lines are read in order. */
final class KeySuccession {
  private final Queue<VerificationKey> expected;
  private final List<KeyChange> changes = new ArrayList<>();
  private VerificationKey current;

  /** Takes the keys that the auditor gave, the oldest first. */
  KeySuccession(List<VerificationKey> given) {
    expected = new ArrayDeque<>(given);
    current = expected.remove();
  }

  /**
   * Returns the key of the next line, whose own signature is still to be checked.
   *
   * @throws FormatException if the line changes the key without the right to
   */
  VerificationKey keyOf(byte[] line) {
    KeyChange.read(line).ifPresent(this::follow);
    return current;
  }

  /** Returns the changes up to this seq. Lines are read ahead of those that are known to hold. */
  List<KeyChange> changesUpTo(long seq) {
    return changes.stream().filter(change -> change.seq() <= seq).toList();
  }

  /** Returns a key that the auditor gave, and that the log has not changed to. */
  Optional<VerificationKey> notReached() {
    return Optional.ofNullable(expected.peek());
  }

  private void follow(KeyChange change) {
    String next = change.key().thumbprint();
    if (!change.follows(current)) {
      throw new FormatException(
          "the change of key does not come from the key " + current.thumbprint());
    } else if (notReached().filter(key -> key.thumbprint().equals(next)).isPresent()) {
      expected.remove();
    } else if (!change.isEndorsed()) {
      // Anyone who can write to the file could have added such a record.
      throw new FormatException(
          "the log changes to the key "
              + next
              + " and says that the previous one was lost; if the log's owner confirms that, give"
              + " the new key too");
    }
    current = change.key();
    changes.add(change);
  }
}
