package dev.boundpermit.agent.internal.journal;

import dev.boundpermit.core.internal.text.FormatException;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One scope of an agent's calls. A <i>run</i> is one thread's work on one call. A call has at most
 * one run as its owner, and only the owner can change it.
 */
public final class Journal {
  private final CallTable table;
  private final String scope;
  private final Clock clock;
  private final Owners owners = new Owners();
  private final AtomicBoolean isClosed = new AtomicBoolean();

  public Journal(CallTable table, String scope, Clock clock) {
    this.table = table;
    this.scope = scope;
    this.clock = clock;
  }

  public Instant now() {
    return clock.instant();
  }

  public Run begin() {
    return new Run(owners.begin());
  }

  /** Returns the ids of the calls whose owner has died, and of some that are due. */
  public List<String> unattended(int most) {
    Map<String, String> owned = table.read(rows -> rows.owners(scope));
    List<String> ids = new ArrayList<>();
    owned.forEach(
        (id, owner) -> {
          if (!owners.isAlive(owner)) {
            ids.add(id);
          }
        });
    ids.addAll(table.read(rows -> rows.due(scope, now(), most)));
    return ids;
  }

  public void deleteExpired() {
    boolean hasMore = true;
    while (hasMore) {
      hasMore = table.transaction(rows -> rows.deleteExpired(now()));
    }
  }

  public void await(String owner, Duration most) throws InterruptedException {
    owners.await(owner, most);
  }

  /** Keeps a call's outcome for the next equal call, although it was sent to a requester. */
  public void keepForRepeat(String id) {
    table.transaction(
        rows -> {
          CallRow row = rows.byId(id).filter(found -> found.scope().equals(scope)).orElse(null);
          if (row != null && row.owner() != null) {
            rows.setOwed(id, true);
          } else if (row != null) {
            rows.replace(row.undelivered(now()), null);
          }
          return true;
        });
  }

  /** Gives up the calls that are still running, so that the next agent settles them. */
  public void close() {
    if (isClosed.getAndSet(true)) {
      return;
    }
    try {
      table.transaction(
          rows -> {
            for (Map.Entry<String, String> owned : rows.owners(scope).entrySet()) {
              if (owners.isOurs(owned.getValue())) {
                CallRow row = rows.byId(owned.getKey()).orElseThrow();
                rows.replace(row.ownedBy(Owners.STOPPED), owned.getValue());
              }
            }
            return true;
          });
    } catch (JournalException e) {
      System.getLogger("dev.boundpermit").log(System.Logger.Level.WARNING, e.getMessage());
    } finally {
      table.close();
    }
  }

  /** One thread's work on one call. */
  public final class Run implements AutoCloseable {
    private final String name;

    private Run(String name) {
      this.name = name;
    }

    /**
     * Finds the call that a request repeats, or else records a new one.
     *
     * @param awaited the id of a call that this run has waited for, and repeats even if it has
     *     since been delivered
     * @param isLastTry whether the requester leaves if the call is busy. Its outcome is then kept
     *     for that requester's retry, whoever else gets it
     * @throws FormatException if the call could be stored but not read back
     */
    public Claim claim(CallRequest request, @Nullable String awaited, boolean isLastTry) {
      String fingerprint = request.fingerprint();
      CallRecord fresh =
          new CallRecord(
              UUID.randomUUID().toString(),
              scope,
              request.key(),
              fingerprint,
              request.readOnly(),
              now(),
              request.question());
      fresh.request = request.request();
      fresh.owner = name;
      CallRow freshRow = CallRow.of(fresh, now());
      RecordFormat.requireReadable(freshRow.call());
      // Nothing starts on a claim alone, but what a leaving requester is owed must not be lost.
      return store(
          isLastTry,
          rows -> {
            requireOpen();
            Optional<CallRow> found = awaited == null ? Optional.empty() : rows.byId(awaited);
            if (found.isEmpty()) {
              found =
                  request.key() != null
                      ? rows.byKey(scope, request.key())
                      : rows.byFingerprint(scope, fingerprint);
            }
            if (found.isEmpty()) {
              rows.add(freshRow);
              return new Claim.Owned(fresh, true, false);
            }
            CallRecord earlier = found.get().read();
            if (!earlier.fingerprint.equals(fingerprint)) {
              return new Claim.KeyReused(earlier.id);
            }
            Claim claim = take(rows, found.get(), earlier);
            if (request.key() == null && claim instanceof Claim.Owned) {
              rows.setOwed(earlier.id, false);
            } else if (request.key() == null && isLastTry && earlier.id.equals(awaited)) {
              rows.setOwed(earlier.id, true);
            }
            return claim;
          });
    }

    /** Claims a call by its id. */
    public Optional<Claim> claim(String id) {
      return table.transaction(
          rows -> {
            requireOpen();
            Optional<CallRow> found = rows.byId(id).filter(row -> row.scope().equals(scope));
            return found.isEmpty()
                ? Optional.empty()
                : Optional.of(take(rows, found.get(), found.get().read()));
          });
    }

    private Claim take(CallTable.Rows rows, CallRow row, CallRecord call) throws SQLException {
      boolean isBeingDelivered = row.owner() != null && owners.isDelivering(row.owner());
      if (row.owner() != null && owners.isAlive(row.owner())) {
        return new Claim.Busy(call, row.owner(), isBeingDelivered);
      }
      rows.replace(row.ownedBy(name), row.owner());
      call.owner = name;
      return new Claim.Owned(call, false, row.owner() != null && !owners.isOurs(row.owner()));
    }

    /** Says that the requester may have the outcome from now on. */
    public void startsDelivering() {
      owners.startsDelivering(name);
    }

    /** Stores the call, and throws unless this run still owns it. */
    public void save(CallRecord call) {
      CallRow row = CallRow.of(call, now());
      requireOwned(store(mustSync(call), rows -> rows.replace(row, name)));
    }

    /**
     * If a power cut undoes the answer of an action that ran, the disk still says that it may have
     * started. Any other state could fall back to one from which the action is started or sent.
     */
    private static boolean mustSync(CallRecord call) {
      return !(call.wasAttempted && call.hasRun());
    }

    private <T> T store(boolean mustSync, CallTable.Work<T> work) {
      return mustSync ? table.transaction(work) : table.unsyncedTransaction(work);
    }

    private static void requireOwned(boolean wasReplaced) {
      if (!wasReplaced) {
        throw new JournalException("another process has taken the call over", null);
      }
    }

    /** Stores the call, and lets others work on it. */
    public void release(CallRecord call) {
      call.owner = null;
      if (call.isPrivate() && call.ending != null && call.dueAt == null) {
        delete(call);
        return;
      }
      CallRow row = CallRow.of(call, now());
      requireOwned(
          store(
              mustSync(call),
              rows ->
                  rows.replace(
                      call.isDelivered && rows.isOwed(call.id) ? row.undelivered(now()) : row,
                      name)));
    }

    public void delete(CallRecord call) {
      table.transaction(
          rows -> {
            rows.delete(call.id, name);
            return true;
          });
    }

    private void requireOpen() {
      if (isClosed.get()) {
        throw new JournalException("the agent is closed", null);
      }
    }

    @Override
    public void close() {
      owners.end(name);
    }
  }
}
