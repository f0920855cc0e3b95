package dev.boundpermit.decider.internal.ledger;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.core.internal.chain.SignedHead;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import java.time.DateTimeException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Checks a ledger's rows in one pass: their hashes, their signatures, the checkpoints, and their
 * consistency with each other. Signatures are checked in batches, on all cores.
 */
public final class LedgerChecker {
  private static final int BATCH_BYTES = 1024 * 1024;
  private static final int MOST_KEYS_KEPT = 1000;

  /**
   * One line after its hash and signature were checked. The row is null if the line could not be
   * parsed.
   */
  private record Checked(ChainLink link, Assurance assurance, @Nullable LedgerRow row) {}

  private final LedgerReplay replay = new LedgerReplay();
  private final Consumer<LedgerRow> accepted;
  private final Set<String> trusted;
  private final Map<String, VerificationKey> keys = new ConcurrentHashMap<>();
  private final Queue<Checkpoint> checkpoints;
  private final AnchorComparison anchors;
  private final Map<Assurance, Long> rows = new EnumMap<>(Assurance.class);
  private final List<byte[]> batch = new ArrayList<>();
  private long batchBytes;
  private ChainHead head;
  private long checkpointed;
  private boolean signed;
  private Optional<String> inForce = Optional.empty();
  private @Nullable String awaitedUnsigned;
  private @Nullable String lastUnsigned;
  private @Nullable String fault;

  public LedgerChecker(
      List<VerificationKey> trusted,
      List<Checkpoint> checkpoints,
      List<SignedRoot> anchors,
      @Nullable String unsignedUntil,
      ChainHead start,
      Consumer<LedgerRow> accepted) {
    awaitedUnsigned = unsignedUntil;
    this.accepted = accepted;
    this.trusted = trusted.stream().map(SignerNames::name).collect(Collectors.toSet());
    this.checkpoints =
        new ArrayDeque<>(
            checkpoints.stream()
                .filter(checkpoint -> checkpoint.count() > 0)
                .sorted(Comparator.comparingLong(Checkpoint::count))
                .toList());
    this.anchors = new AnchorComparison(anchors);
    head = start;
    if (!trusted.isEmpty()
        && !checkpoints.stream().allMatch(checkpoint -> isSignedByOneOf(trusted, checkpoint))) {
      fault =
          "a checkpoint is not signed by any of the keys that were given, so the ledger was not read";
    } else if (!trusted.isEmpty() && !this.anchors.areSignedByOneOf(trusted)) {
      fault =
          "an anchor is not signed by any of the keys that were given, so the ledger was not read";
    }
  }

  /** Returns the state that the rows so far add up to. */
  public LedgerReplay replay() {
    return replay;
  }

  /** Adds the next line. Returns false once a fault has been found. */
  public boolean add(byte[] line) {
    batch.add(line);
    batchBytes += line.length;
    if (batchBytes >= BATCH_BYTES) {
      checkBatch();
    }
    return fault == null;
  }

  /** Records a fault in the next row, unless an earlier row has one. */
  public void fail(String why) {
    checkBatch();
    if (fault == null) {
      fault = "row " + (head.count() + 1) + ": " + why;
    }
  }

  public LedgerFindings findings() {
    checkBatch();
    if (!checkpoints.isEmpty()) {
      fail(
          "the ledger ends before it, and a checkpoint has "
              + checkpoints.element().count()
              + " rows");
    } else if (anchors.unreached().isPresent()) {
      fail("the ledger ends before it, and an anchor has " + anchors.unreached().get() + " rows");
    } else if (head.count() == 0) {
      fail("there are no rows, and every ledger has a ratification");
    } else if (awaitedUnsigned != null && fault == null) {
      fault =
          "no unsigned row has the hash that was given: the ledger's start was replaced, or the hash is another ledger's";
    }
    return new LedgerFindings(rows, checkpointed, signed ? lastUnsigned : null, fault);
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
    if (why == null && signed && row.assurance() == Assurance.ABSENT) {
      why = "it has no signature, and no decider writes such a row after a signed one";
    }
    if (why == null) {
      why = faultOfContent(requireNonNull(row.row()));
    }
    if (why != null) {
      fail(why);
      return;
    }
    signed = row.assurance() != Assurance.ABSENT;
    while (!checkpoints.isEmpty() && checkpoints.element().count() == row.link().seq()) {
      if (!checkpoints.remove().head().equals(row.link().hash())) {
        fail("it is not the checkpoint's head: it, or a row before it, was replaced");
        return;
      }
      checkpointed = row.link().seq();
    }
    for (boolean matches : anchors.follow(row.link().head())) {
      if (!matches) {
        fail("the rows up to it are not the anchor's: it, or a row before it, was replaced");
        return;
      }
      checkpointed = row.link().seq();
    }
    head = row.link().head();
    rows.merge(row.assurance(), 1L, Long::sum);
    lastUnsigned = signed ? lastUnsigned : head.hash();
    if (!signed && head.hash().equals(awaitedUnsigned)) {
      awaitedUnsigned = null;
      rows.clear();
      rows.put(Assurance.VERIFIED, head.count());
    }
    // A checkpoint signs whatever the database ends with, so it does not prove who wrote a row. It
    // verifies rows only if no keys were given.
    if (trusted.isEmpty() && checkpointed == head.count()) {
      rows.clear();
      rows.put(Assurance.VERIFIED, checkpointed);
    }
  }

  private @Nullable String faultOfContent(LedgerRow row) {
    try {
      Optional<String> version = row.optional("policy_version");
      if (row.is(LedgerRow.Kind.RATIFICATION)) {
        inForce = version;
      } else if (version.isPresent() && !version.equals(inForce)) {
        return "it was decided under version "
            + quote(version.get())
            + ", which was not the last one ratified";
      }
      replay.follow(row);
      accepted.accept(row);
      return null;
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      return Text.printable(Objects.toString(e.getMessage(), "it is not a row of a ledger"));
    }
  }

  private Checked check(byte[] line) {
    List<Fields> read = new ArrayList<>();
    ChainLink link =
        ChainLink.read(
            line,
            row -> {
              var unusedFormat = row.oneOf("format", LedgerRow.FORMATS);
              if (keys.size() > MOST_KEYS_KEPT) {
                keys.clear();
              }
              Optional<VerificationKey> key =
                  row.optionalString("signer")
                      .map(signer -> keys.computeIfAbsent(signer, SignerNames::key));
              read.add(row);
              return key;
            });
    LedgerRow row =
        read.isEmpty() ? null : new LedgerRow(link.seq(), new String(line, UTF_8), read.get(0));
    String signer = row == null ? null : row.optional("signer").orElse(null);
    return new Checked(
        link,
        signer == null
            ? Assurance.ABSENT
            : trusted.contains(signer) ? Assurance.VERIFIED : Assurance.SELF_CONSISTENT,
        row);
  }

  private static boolean isSignedByOneOf(List<VerificationKey> keys, Checkpoint checkpoint) {
    Fields signed = new Fields(JsonText.object(checkpoint.toJson()));
    return keys.stream()
        .anyMatch(
            new SignedHead(
                    new ChainHead(checkpoint.count(), checkpoint.head()),
                    signed.string("at"),
                    signed.string("sig"))
                ::isSignedBy);
  }
}
