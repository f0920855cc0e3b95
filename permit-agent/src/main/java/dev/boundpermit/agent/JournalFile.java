package dev.boundpermit.agent;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.agent.internal.journal.CallRecord;
import dev.boundpermit.agent.internal.journal.Doubts;
import dev.boundpermit.agent.internal.journal.JournalException;
import dev.boundpermit.agent.internal.journal.SqliteCallTable;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.PermitFormat;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * An agent's journal, opened by an operator to see the calls that are not finished, and to end the
 * doubt about one. The agent may keep running meanwhile. Thread-safe.
 */
public final class JournalFile implements AutoCloseable {
  /**
   * A call that is waiting, running or in doubt, or that the decider has yet to hear of. Immutable.
   */
  public static final class Call {
    private final CallRecord record;

    private Call(CallRecord record) {
      this.record = record;
    }

    /** Returns its id, as in {@link Outcome#callId}. */
    public String id() {
      return record.id;
    }

    /** Returns when it was first made. */
    public Instant createdAt() {
      return record.createdAt;
    }

    /** Returns the policy that it was asked for under. */
    public String actionType() {
      return record.question.type();
    }

    /** Returns its parameters, as JSON in printable ASCII. */
    public String params() {
      return JsonWriter.compact(record.question.params());
    }

    /** Returns its idempotency key. */
    public Optional<String> idempotencyKey() {
      return Optional.ofNullable(record.key);
    }

    /** Returns {@code asking}, {@code waiting}, {@code running}, or the code of its outcome. */
    public String state() {
      return record.ending != null ? record.ending.kind().code() : record.phase.code();
    }

    /** Returns the cause of its outcome in words, or an empty text if it has none yet. */
    public String detail() {
      return record.ending == null ? "" : record.ending.detail();
    }

    /** Returns the number of the decider's row that permitted it. */
    public OptionalLong intentId() {
      return record.intent == 0 ? OptionalLong.empty() : OptionalLong.of(record.intent);
    }

    /** Returns its permit's id, by which the API's operator can look it up. */
    public Optional<String> permitId() {
      return Optional.ofNullable(record.permit)
          .map(permit -> PermitFormat.id(CompactJws.parse(permit, JsonLimits.HIGHEST).claims()));
    }
  }

  private final SqliteCallTable table;

  private JournalFile(SqliteCallTable table) {
    this.table = table;
  }

  /**
   * Opens a journal that exists.
   *
   * @throws AgentException from this and every other method, if the file cannot be used
   */
  public static JournalFile open(Path file) {
    return guarded(() -> new JournalFile(SqliteCallTable.existing(file)));
  }

  /** Returns the calls that are not finished, in every scope, the oldest first. */
  public List<Call> unfinished() {
    return guarded(table::unfinished).stream()
        .map(Call::new)
        .sorted(Comparator.comparing(Call::createdAt))
        .toList();
  }

  /**
   * Forgets a call that is in doubt, so that the same call runs again as a new action. First find
   * out that it did not happen, or that you want it a second time. The decider still knows its
   * idempotency key for 24 hours after its decision.
   *
   * @throws IllegalArgumentException if no such call is in doubt, or an agent is working on it
   */
  public void forget(String callId) {
    guarded(() -> table.transaction(rows -> Doubts.forget(rows, callId)));
  }

  /**
   * Records what you have found out about a call in doubt. A repeat of a call that was done is told
   * so, and does not run. After one that was not done, a call with a new idempotency key, or with
   * none, is a new action. The decider's budgets do not change.
   *
   * @throws IllegalArgumentException if no such call is in doubt, or an agent is working on it
   */
  public void settle(String callId, boolean wasDone) {
    guarded(() -> table.transaction(rows -> Doubts.settle(rows, callId, wasDone, Instant.now())));
  }

  @Override
  public void close() {
    table.close();
  }

  @CanIgnoreReturnValue
  private static <T> T guarded(Supplier<T> work) {
    try {
      return work.get();
    } catch (JournalException e) {
      throw new AgentException(e);
    }
  }
}
