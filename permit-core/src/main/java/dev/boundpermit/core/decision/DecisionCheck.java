package dev.boundpermit.core.decision;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;

/** Whether an export has the row that a reference names. Immutable. */
public final class DecisionCheck {
  /** The five answers. */
  public enum Answer {
    /** A row has the reference's request id, digest and verdict. */
    MATCHES,
    /** Rows have the request id, and none has that digest and verdict. */
    DIGEST_MISMATCH,
    /** No row has the request id. */
    NOT_IN_EXPORT,
    /** The reference is malformed. */
    MALFORMED_REFERENCE,
    /** The export fails its checksum, or has a line that is not a row. It may hide the row. */
    EXPORT_DAMAGED
  }

  private final Answer answer;
  private final String detail;
  private final boolean hadChecksum;

  DecisionCheck(Answer answer, String detail, boolean hadChecksum) {
    this.answer = answer;
    this.detail = detail;
    this.hadChecksum = hadChecksum;
  }

  /** Streams a whole export, and checks it against the {@code .sha256} file beside it, if any. */
  public static DecisionCheck of(DecisionRef reference, Path export) throws IOException {
    return new ExportSearch(export, reference).run();
  }

  /**
   * Does the same for a reference's text. A damaged export is reported before a malformed
   * reference.
   */
  public static DecisionCheck of(String reference, Path export) throws IOException {
    DecisionRef parsed;
    try {
      parsed = DecisionRef.parse(reference);
    } catch (FormatException e) {
      DecisionCheck alone = new ExportSearch(export, null).run();
      return alone.answer == Answer.EXPORT_DAMAGED
          ? alone
          : new DecisionCheck(
              Answer.MALFORMED_REFERENCE, Objects.toString(e.getMessage()), alone.hadChecksum);
    }
    return of(parsed, export);
  }

  /** Returns the answer. */
  public Answer answer() {
    return answer;
  }

  /** Returns one line, safe to print. Its wording may change. */
  public String detail() {
    return detail;
  }

  /**
   * Tells whether there was a checksum. Without one, an export that lacks whole lines looks sound.
   */
  public boolean hadChecksum() {
    return hadChecksum;
  }

  @Override
  public String toString() {
    return Text.lowerAscii(answer.name()).replace('_', ' ') + ": " + detail;
  }
}
