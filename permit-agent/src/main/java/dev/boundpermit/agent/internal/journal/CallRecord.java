package dev.boundpermit.agent.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.internal.decider.Question;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One call in the journal. The run that owns it changes its own copy and then saves it, so this is
 * not thread-safe.
 */
public final class CallRecord {
  /** How long a key, or an outcome that was not delivered, is kept after the last call for it. */
  private static final Duration KEPT = Duration.ofHours(24);

  /** The longest that a proposal can live. */
  private static final Duration KEPT_WAITING = Duration.ofDays(90);

  /** Long enough for the equal calls that waited for this one to read its outcome. */
  private static final Duration KEPT_DELIVERED = Duration.ofMinutes(1);

  /** How far a call has come. */
  public enum Phase {
    /** The decider may have been asked, under {@code requestId}. The action has not started. */
    ASKING,
    /** A person must answer {@code approval}. */
    WAITING,
    /** The action may have started. */
    RUNNING,
    /** It has an {@code ending}, and will never be started. */
    ENDED;

    public String code() {
      return Text.lowerAscii(name());
    }
  }

  /** What is still to be done for a call that has ended, in this order. */
  public enum Task {
    /** Find out whether the decider permitted it, since that answer was lost. */
    FIND_DECISION,
    CLOSE_PERMIT,
    REPORT
  }

  public final String id;
  public final @Nullable String key;
  public final Instant createdAt;
  final String scope;
  final String fingerprint;
  public final boolean readOnly;

  public Question question;
  public @Nullable ApiRequest request;
  public Phase phase = Phase.ASKING;
  public UUID requestId;

  /** Whether the decider made {@code requestId}, when an approver decided the action at once. */
  public boolean isRequestIdAdopted;

  /** Whether the proposal that it waits for was made for its key by another journal. */
  public boolean isProposalShared;

  /** Whether the decider still counts the money of a permit with which nothing was done. */
  public boolean isMoneyKept;

  public long approval;
  public String approvalReason = "";
  public long intent;
  public @Nullable String permit;
  public @Nullable Ending ending;
  public final Set<Task> tasks = EnumSet.noneOf(Task.class);

  /** Whether the action was tried, whatever came of it. */
  public boolean wasAttempted;

  /** Whether a requester has been given {@code ending}. */
  public boolean isDelivered;

  /** When a requester last sent this call. */
  public Instant calledAt;

  /** When the background is to work on it next. */
  public @Nullable Instant dueAt;

  /** How often the background has tried and failed. */
  public int tries;

  /** The run that is working on it. */
  @Nullable String owner;

  CallRecord(
      String id,
      String scope,
      @Nullable String key,
      String fingerprint,
      boolean readOnly,
      Instant createdAt,
      Question question) {
    this.id = id;
    this.scope = scope;
    this.key = key;
    this.fingerprint = fingerprint;
    this.readOnly = readOnly;
    this.createdAt = createdAt;
    this.calledAt = createdAt;
    this.question = question;
    this.requestId = newRequestId();
  }

  /**
   * Returns an id for a new question. With a key, its first 80 bits come from the scope and the
   * key, so that the decider knows the key even to another journal.
   */
  public UUID newRequestId() {
    UUID random = UUID.randomUUID();
    if (key == null || !question.isKeyed()) {
      return random;
    }
    UUID ofKey = UUID.nameUUIDFromBytes(Digests.ofTuple(scope, key).getBytes(UTF_8));
    // The decider finds these ids by a range of text. The last group starts with a digit, which
    // every database's collation sorts alike.
    return new UUID(
        ofKey.getMostSignificantBits(),
        (ofKey.getLeastSignificantBits() & 0xffff_0000_0000_0000L)
            | (random.getLeastSignificantBits() & 0x7fff_ffff_ffffL));
  }

  /** Tells whether a request id was made for this call's key, by any journal. */
  public boolean hasSameKey(UUID request) {
    return question.isKeyed()
        && request.getMostSignificantBits() == newRequestId().getMostSignificantBits();
  }

  /** A read changes nothing, so one with no good answer has failed, and is never in doubt. */
  public void end(Ending how) {
    phase = Phase.ENDED;
    ending = readOnly && how.kind() == Outcome.Kind.UNKNOWN ? how.asFailedRead() : how;
    isDelivered = false;
  }

  public boolean endedAs(Outcome.Kind kind) {
    return ending != null && ending.kind() == kind;
  }

  /** Tells whether an action that changes something may or may not have happened. */
  public boolean isInDoubt() {
    return !readOnly && endedAs(Outcome.Kind.UNKNOWN);
  }

  /** Tells whether the action ran, and its answer is known. */
  boolean hasRun() {
    return endedAs(Outcome.Kind.DONE) || endedAs(Outcome.Kind.FAILED);
  }

  /** Tells whether nothing has needed it since longer than a key is kept. */
  public boolean isOld(Instant now) {
    return now.isAfter(calledAt.plus(KEPT));
  }

  /** Returns the fingerprint while an equal call with no key is this call, and otherwise null. */
  @Nullable String repeatedBy() {
    boolean isRepeatable;
    if (phase != Phase.ENDED) {
      isRepeatable = !readOnly || (approval != 0 && phase != Phase.RUNNING);
    } else {
      isRepeatable = isInDoubt() || (!readOnly && hasRun() && !isDelivered);
    }
    return isRepeatable ? fingerprint : null;
  }

  /** Returns when it may be deleted, or null if never. Doubt does not end by growing old. */
  @Nullable Instant expiresAt(Instant now) {
    if (owner != null || dueAt != null || isInDoubt()) {
      return null;
    } else if (phase == Phase.WAITING) {
      return now.plus(KEPT_WAITING);
    }
    return now.plus(key != null || repeatedBy() != null ? KEPT : KEPT_DELIVERED);
  }

  /** Tells whether no other call can ask for its outcome, as with a plain read. */
  boolean isPrivate() {
    return readOnly && key == null && approval == 0;
  }
}
