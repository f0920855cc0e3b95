package dev.boundpermit.core.audit;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.SignedHead;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The writer's signed statement of how many records its log had. A log whose end was cut off is
 * still a sound chain: only a checkpoint, kept where the log's keeper cannot reach it, shows the
 * cut. Immutable.
 */
public final class Checkpoint {

  private static final int MAX_BYTES = 4096;
  private static final int MOST_IN_FILE = 1_000_000;
  private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");

  final ChainHead head;
  private final SignedHead signed;

  private Checkpoint(SignedHead signed) {
    this.head = signed.head();
    this.signed = signed;
  }

  static Checkpoint of(ChainHead head, Signer key) {
    return new Checkpoint(SignedHead.of(head, key));
  }

  /**
   * Reads what {@link #toJson} wrote. Its signature is checked when a log is.
   *
   * @throws IllegalArgumentException naming the cause
   */
  public static Checkpoint parse(String json) {
    return read(StrictJson.object(ByteOrderMark.strip(json), JsonLimits.DEFAULT));
  }

  /**
   * Reads a file that has from one to a million, each on a line.
   *
   * @throws IllegalArgumentException naming the file, the line and the cause
   */
  public static List<Checkpoint> load(Path file) throws IOException {
    List<Checkpoint> all = new ArrayList<>();
    JsonLines.forEach(
        file,
        MAX_BYTES,
        members -> {
          if (all.size() == MOST_IN_FILE) {
            throw new FormatException("there are more than a million checkpoints; give fewer");
          }
          all.add(read(members));
        });
    if (all.isEmpty()) {
      throw new FormatException("there is no checkpoint in it").at(Text.printable(file.toString()));
    }
    return List.copyOf(all);
  }

  /** Returns how many records the log had. */
  public long count() {
    return head.count();
  }

  /** Returns the hash of the last of them. */
  public String head() {
    return head.hash();
  }

  /** Returns when it was signed, by the writer's clock. */
  public Instant at() {
    return Instant.parse(signed.at());
  }

  /** Returns it as one line. */
  public String toJson() {
    return signed.toJson();
  }

  @Override
  public String toString() {
    return toJson();
  }

  boolean isSignedBy(VerificationKey key) {
    return signed.isSignedBy(key);
  }

  private static Checkpoint read(Map<String, @Nullable Object> members) {
    Fields fields = new Fields(members);
    try {
      var unusedFormat = fields.oneOf("format", List.of(SignedHead.FORMAT));
      var unusedTime = fields.instant("at");
      if (!HASH.matcher(fields.string("head")).matches()) {
        throw fields.wrong("head", "a hash in lower-case hex");
      }
      return new Checkpoint(
          new SignedHead(
              new ChainHead(fields.count("count"), fields.string("head")),
              fields.string("at"),
              fields.string("sig")));
    } catch (FormatException e) {
      throw e.at("not a checkpoint");
    }
  }
}
