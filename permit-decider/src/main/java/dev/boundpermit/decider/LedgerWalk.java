package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.Head;
import dev.boundpermit.core.internal.chain.Link;
import dev.boundpermit.core.internal.chain.SignedHead;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.key.VerificationKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One pass along a ledger. Rows are checked in batches, on all cores. */
final class LedgerWalk {
  private static final int BATCH_BYTES = 1024 * 1024;
  private static final int MOST_KEYS_KEPT = 1000;

  /** A row that has a version either ratifies it, or was decided under it. */
  private record Checked(
      Link link, Assurance assurance, Optional<String> version, boolean ratifies) {}

  private final Set<String> trusted;
  private final Map<String, VerificationKey> keys = new ConcurrentHashMap<>();
  private final Queue<Checkpoint> checkpoints;
  private final Map<Assurance, Long> rows = new EnumMap<>(Assurance.class);
  private final List<byte[]> batch = new ArrayList<>();
  private long batchBytes;
  private Head head;
  private long checkpointed;
  private boolean signed;
  private Optional<String> inForce = Optional.empty();
  private @Nullable String fault;

  LedgerWalk(List<VerificationKey> trusted, List<Checkpoint> checkpoints, Head start) {
    this.trusted = trusted.stream().map(Signers::name).collect(Collectors.toSet());
    this.checkpoints =
        new ArrayDeque<>(
            checkpoints.stream()
                .filter(checkpoint -> checkpoint.count() > 0)
                .sorted(Comparator.comparingLong(Checkpoint::count))
                .toList());
    head = start;
    if (!trusted.isEmpty()
        && !checkpoints.stream().allMatch(checkpoint -> isSignedByOneOf(trusted, checkpoint))) {
      fault =
          "a checkpoint is not signed by any of the keys that were given, so the ledger was not read";
    }
  }

  /** Returns whether to go on. */
  boolean add(byte[] line) {
    batch.add(line);
    batchBytes += line.length;
    if (batchBytes >= BATCH_BYTES) {
      checkBatch();
    }
    return fault == null;
  }

  /** Fails the row that would come next, unless an earlier one does. */
  void fail(String why) {
    checkBatch();
    if (fault == null) {
      fault = "row " + (head.count() + 1) + ": " + why;
    }
  }

  LedgerReport report() {
    checkBatch();
    if (!checkpoints.isEmpty()) {
      fail(
          "the ledger ends before it, and a checkpoint has "
              + checkpoints.element().count()
              + " rows");
    } else if (head.count() == 0) {
      fail("there are no rows, and every ledger starts with a ratification");
    }
    return new LedgerReport(rows, checkpointed, fault);
  }

  private void checkBatch() {
    List<Checked> all = batch.parallelStream().map(this::check).toList();
    batch.clear();
    batchBytes = 0;
    for (int i = 0; i < all.size() && fault == null; i++) {
      follow(all.get(i));
    }
  }

  private void follow(Checked row) {
    String why = row.link().faultAfter(head);
    if (why == null
        && !row.ratifies()
        && row.version().isPresent()
        && !row.version().equals(inForce)) {
      why =
          "it was decided under version "
              + quote(row.version().get())
              + ", which was not the last one ratified";
    }
    if (why == null && signed && row.assurance() == Assurance.ABSENT) {
      why = "it has no signature, and no decider writes such a row after a signed one";
    }
    if (why != null) {
      fail(why);
      return;
    }
    signed = row.assurance() != Assurance.ABSENT;
    inForce = row.ratifies() ? row.version() : inForce;
    while (!checkpoints.isEmpty() && checkpoints.element().count() == row.link().seq()) {
      if (!checkpoints.remove().head().equals(row.link().hash())) {
        fail("it is not the checkpoint's head: it, or a row before it, was replaced");
        return;
      }
      checkpointed = row.link().seq();
    }
    head = row.link().head();
    rows.merge(row.assurance(), 1L, Long::sum);
    // A checkpoint signs whatever head the database holds, so it is no proof of who wrote a row.
    if (trusted.isEmpty() && checkpointed == head.count()) {
      rows.clear();
      rows.put(Assurance.VERIFIED, checkpointed);
    }
  }

  private Checked check(byte[] line) {
    Map<String, String> read = new HashMap<>();
    Link link =
        Link.read(
            line,
            row -> {
              var unusedFormat = row.oneOf("format", List.of(Row.FORMAT));
              for (String name : List.of("signer", "kind", "policy_version")) {
                row.optionalString(name).ifPresent(value -> read.put(name, value));
              }
              if (keys.size() > MOST_KEYS_KEPT) {
                keys.clear();
              }
              return row.optionalString("signer")
                  .map(signer -> keys.computeIfAbsent(signer, Signers::key));
            });
    String signer = read.get("signer");
    return new Checked(
        link,
        signer == null
            ? Assurance.ABSENT
            : trusted.contains(signer) ? Assurance.VERIFIED : Assurance.SELF_CONSISTENT,
        Optional.ofNullable(read.get("policy_version")),
        Inputs.code(Row.Kind.RATIFICATION).equals(read.get("kind")));
  }

  private static boolean isSignedByOneOf(List<VerificationKey> keys, Checkpoint checkpoint) {
    Fields signed = new Fields(Inputs.object(checkpoint.toJson()));
    return keys.stream()
        .anyMatch(
            new SignedHead(
                    new Head(checkpoint.count(), checkpoint.head()),
                    signed.string("at"),
                    signed.string("sig"))
                ::isSignedBy);
  }
}
