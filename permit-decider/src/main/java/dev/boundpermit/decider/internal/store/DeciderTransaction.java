package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.PrincipalDirectory;
import dev.boundpermit.decider.internal.policy.Rules;
import java.math.BigInteger;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One call's access to the database. It reads the time, the decider's settings and the end of the
 * ledger when the call begins, and every write goes through it. A call that only reads takes no
 * lock, so each of its statements may see a later state.
 */
public final class DeciderTransaction {
  private final SharedTransaction shared;
  private final Instant now;
  private final ZoneId zone;
  private boolean killSwitch;
  private final boolean hasOverdue;
  private final boolean signed;

  private final DeciderStore store;
  private int changes;

  /** The state when this call began, with the rows that it has added since. */
  private DeciderState state;

  /** The latest time that this node has read, now included. */
  private final Instant latestReading;

  private @Nullable Instant latest;

  DeciderTransaction(DeciderStore store, SharedTransaction shared) throws SQLException {
    this.store = store;
    this.shared = shared;
    ClockReadings.Latest earlier = store.readings.latest();
    // The clock is read before the database, so that the state is at least as new as this time.
    now = store.clock().instant().truncatedTo(ChronoUnit.MILLIS);
    DeciderState known = shared.known.state;
    // A deadline that seems to have passed may be that of an intent which has been reported since.
    state =
        known == null || known.firstDeadline() <= now.toEpochMilli()
            ? shared.sql().query(DeciderState.SELECT, DeciderState::read)
            : known;
    shared.known.state = state;
    latestReading = earlier.step() == state.lastClockStep() ? later(earlier.at(), now) : now;
    store.readings.add(state.lastClockStep(), now);
    zone = ZoneId.of(state.zone());
    killSwitch = state.killSwitch();
    signed = state.signed();
    hasOverdue = state.firstDeadline() <= now.toEpochMilli();
  }

  /** Returns the connection, with every write so far sent. Ask again after each write. */
  public Sql sql() throws SQLException {
    return shared.sql();
  }

  KnownRows known() {
    return shared.known;
  }

  /** Tells whether what this call reads stays true until the commit, unless a call changes it. */
  boolean hasLock() {
    return shared.hasLock();
  }

  int formatVersion() {
    return state.formatVersion();
  }

  /** Returns the time of this call, which every row that it writes carries. */
  public Instant now() {
    return now;
  }

  public ZoneId zone() {
    return zone;
  }

  public boolean killSwitch() {
    return killSwitch;
  }

  /**
   * Tells whether a report is overdue or a proposal has expired, with no row written for it yet.
   */
  public boolean hasOverdue() {
    return hasOverdue;
  }

  /** Tells whether the ledger's last row was signed when this call began. */
  public boolean signed() {
    return signed;
  }

  /**
   * Returns the policy version in force when this call began, or null before the first
   * ratification.
   */
  public @Nullable String version() {
    return state.version();
  }

  /** Lets the rest of this call see a change that it has made to the kill switch. */
  void killSwitchChanged(boolean on) {
    killSwitch = on;
  }

  /** Returns the random value that was made with this database. It is never exported. */
  public String salt() throws SQLException {
    return sql()
        .first("SELECT salt FROM boundpermit_decider", row -> row.getString(1))
        .orElseThrow();
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }

  /**
   * Returns the time against which deadlines are compared. It is later than {@link #now()} if the
   * clock has gone backwards since the last row was written, or since this node last read the
   * clock.
   */
  public Instant latest() throws SQLException {
    if (latest == null) {
      ChainHead head = head();
      Instant written = store.readings.timeOfRow(head.hash()).orElse(null);
      if (written == null) {
        written = head.count() == 0 ? now : row(head.count()).createdAt();
        store.readings.remember(head.hash(), written);
      }
      latest = later(latestReading, written);
    }
    return latest;
  }

  public ClockStep.Last lastClockStep() throws SQLException {
    long step = state.lastClockStep();
    return step == 0 ? ClockStep.Last.NEVER : ClockStep.Last.recorded(row(step));
  }

  /** Returns the principals, with the changes that this call has made. */
  public PrincipalDirectory principals() throws SQLException {
    return store.principals.at(this, state.principalsHash());
  }

  /**
   * Returns the rows of one kind after a given row. Use it only for one of {@link
   * LedgerRow#INDEXED_KINDS}. The kind is a literal in the SQL so that the database can use that
   * index.
   */
  List<LedgerRow> rowsAfter(long seq, LedgerRow.Kind kind) throws SQLException {
    return sql()
        .list(
            "SELECT seq, line FROM boundpermit_ledger WHERE kind = '"
                + EnumCodes.code(kind)
                + "' AND seq > ? ORDER BY seq",
            row -> new LedgerRow(row.getLong(1), row.getString(2)),
            seq);
  }

  public Rules rules() throws SQLException {
    String version = version();
    return version == null ? Rules.NONE : store.rules.inForce(this, version);
  }

  /** Returns the rules of any version that has decided something. */
  public Rules rulesOf(String decidedUnder) throws SQLException {
    return decidedUnder.equals(version()) ? rules() : store.rules.earlier(this, decidedUnder);
  }

  public ChainHead head() {
    return state.head();
  }

  public long nextSeq() {
    return head().count() + 1;
  }

  public Optional<LedgerRow> find(long seq) throws SQLException {
    String line = shared.known.lines.get(seq);
    return line != null
        ? Optional.of(new LedgerRow(seq, line))
        : sql()
            .first(
                "SELECT line FROM boundpermit_ledger WHERE seq = ?",
                row -> new LedgerRow(seq, row.getString(1)),
                seq);
  }

  public LedgerRow row(long seq) throws SQLException {
    return find(seq)
        .orElseThrow(() -> new SQLDataException("the ledger's row " + seq + " is missing"));
  }

  /**
   * Tells whether this node may add rows. A signed ledger accepts no unsigned row, because one such
   * row would make it fail every later check.
   */
  boolean mayAppend() {
    return store.key() != null || !signed;
  }

  public void requireKey() {
    if (!mayAppend()) {
      throw DeciderFailure.conflict(
          "this ledger is signed, so writing to it takes a key (--key): the issuer's, or one of your own");
    }
  }

  /** Adds a row. Members that are null are left out. Its line has its signature by the commit. */
  @CanIgnoreReturnValue
  public LedgerRow append(LedgerRow.Kind kind, Map<String, @Nullable Object> given)
      throws SQLException {
    requireKey();
    Map<String, @Nullable Object> members = new HashMap<>(given);
    members.put("format", LedgerRow.FORMAT);
    members.put("id", nextSeq());
    members.put("kind", EnumCodes.code(kind));
    members.put("created_at", now.toString());
    members.put("signer", store.signer);
    members.values().removeIf(Objects::isNull);
    members.replaceAll(
        (name, value) ->
            value instanceof Number whole ? BigInteger.valueOf(whole.longValue()) : value);
    UnsealedRecord.Sealed linked;
    try {
      linked = new UnsealedRecord(members, LedgerRow.MAX_BYTES).after(head());
    } catch (FormatException e) {
      throw new DeciderFailure(
          DeciderException.Kind.INVALID, "it cannot be recorded: " + e.getMessage(), e);
    }
    ChainHead head = linked.head();
    store.readings.remember(head.hash(), now);
    state = state.after(kind, head, store.key() != null);
    // The next call's state also has the deadlines that this call has added.
    DeciderState known = shared.known.state;
    shared.known.state = known == null ? null : known.after(kind, head, store.key() != null);
    if (shared.pending.isFull()) {
      shared.flush();
    }
    return deferring().addRow(linked, kind);
  }

  /**
   * Returns where to add a write that can wait for the commit. The caller must bring {@link #known}
   * into step with it.
   */
  PendingWrites deferring() {
    if (!shared.hasLock()) {
      throw new IllegalStateException("a call that only reads has tried to write");
    }
    changes++;
    return shared.pending;
  }

  /**
   * Runs a statement that writes, and returns how many rows it changed. Every write must use this
   * or {@link #deferring}, because {@link DeciderStore} relies on the count to know whether a
   * failed call needs a rollback.
   */
  @CanIgnoreReturnValue
  public int change(String statement, Object... values) throws SQLException {
    int rows = sql().update(statement, values);
    shared.known.forgetTables();
    changes += rows;
    return rows;
  }

  int changes() {
    return changes;
  }
}
