package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.internal.engine.ArgumentChecks;
import dev.boundpermit.decider.internal.engine.DecideOperation;
import dev.boundpermit.decider.internal.engine.PermitMinter;
import dev.boundpermit.decider.internal.engine.RateLimit;
import dev.boundpermit.decider.internal.engine.ReleaseOperation;
import dev.boundpermit.decider.internal.engine.ReportOperation;
import dev.boundpermit.decider.internal.engine.StartupCheck;
import dev.boundpermit.decider.internal.store.DeciderDatabase;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.IntentTable;
import dev.boundpermit.decider.internal.store.KillSwitch;
import dev.boundpermit.decider.internal.store.LedgerLossGuard;
import dev.boundpermit.decider.internal.store.PostgresDeciderDatabase;
import dev.boundpermit.decider.internal.store.RevocationTable;
import dev.boundpermit.decider.internal.store.SqliteDeciderDatabase;
import dev.boundpermit.decider.internal.store.ZoneSetting;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether actions may happen. Thread-safe; any number of them may share a database. Every
 * answer is on the disk before it is given, and any failure is a {@link DeciderException}.
 */
public final class Decider implements AutoCloseable {
  private static final int SETTLED_AT_ONCE = 100;
  private static final int FINGERPRINT_BYTES = 16;

  final DeciderStore store;
  private final PermitMinter minter;
  private final RateLimit rateLimit;
  private final Approvals approvals;
  private final boolean isNew;

  private Decider(DeciderStore store, PermitMinter minter, RateLimit rateLimit, boolean isNew) {
    this.rateLimit = rateLimit;
    this.approvals = new Approvals(store, minter);
    this.isNew = isNew;
    this.store = store;
    this.minter = minter;
  }

  /** Starts a decider's settings. */
  public static Builder builder() {
    return new Builder();
  }

  /** Runs the checks, and holds the budget of an action that is permitted. */
  public Decision decide(Caller caller, ActionRequest request) {
    return decide(caller, request, null);
  }

  /** The connectors are the executor's, if it is the executor who asks. */
  Decision decide(Caller caller, ActionRequest request, @Nullable Set<String> connectors) {
    return new Decision(
        store
            .write(
                new DecideOperation(
                        minter,
                        store.lastRules(),
                        caller.identity,
                        request.data,
                        connectors,
                        rateLimit)
                    ::run)
            .get());
  }

  /**
   * Takes the one report of a permitted action, within an hour, from the caller who was permitted.
   * While the outcome is in doubt, a report with the recipient's confirmation is taken later too.
   */
  @CanIgnoreReturnValue
  public Decision report(Caller caller, Report report) {
    return new Decision(
        store
            .write(
                transaction ->
                    new ReportOperation(transaction, minter.issuer())
                        .run(caller.identity, report.data, rateLimit))
            .get());
  }

  /**
   * Gives back the money of an action that an admin has found to have had no effect, reported or
   * not. It is refused while the action's permit could still be used.
   */
  @CanIgnoreReturnValue
  public Decision release(long decisionId, String by) {
    return release(decisionId, by, false);
  }

  /** The same, at once. If the permit is used after all, the caps are passed. */
  @CanIgnoreReturnValue
  public Decision forceRelease(long decisionId, String by) {
    return release(decisionId, by, true);
  }

  private Decision release(long decisionId, String by, boolean force) {
    String name = ArgumentChecks.name("the admin's name", by);
    return new Decision(
        store
            .write(
                transaction ->
                    new ReleaseOperation(transaction, minter.issuer()).run(decisionId, name, force))
            .get());
  }

  /** Returns the zone of days and months. */
  public ZoneId zone() {
    return store.read(transaction -> transaction.zone());
  }

  /** Changes it for every node. What was spent today and this month stays spent. */
  public void setZone(ZoneId zone, String by) {
    String name = ArgumentChecks.name("the admin's name", by);
    store.write(transaction -> ZoneSetting.set(transaction, zone.normalized(), name));
  }

  /**
   * Returns what an operator should hear at the start, such as that a rule can get no permit from
   * this node.
   */
  public List<String> notices() {
    List<String> notices =
        new ArrayList<>(
            isNew ? List.of("this is a new database: nothing is spent yet") : List.of());
    store
        .read(DeciderTransaction::rules)
        .all()
        .forEach(
            rule ->
                minter
                    .lack(rule.permitSettings())
                    .ifPresent(
                        lack ->
                            notices.add(
                                quote(rule.type())
                                    + " is always denied here: its permit needs "
                                    + lack)));
    return notices;
  }

  /** Returns how many permitted actions wait for their report. */
  public long pendingIntents() {
    return store.read(transaction -> new IntentTable(transaction).countPending());
  }

  /**
   * Records which reports are an hour late, and which proposals have expired. Every write does a
   * little of this. Like every write, it also turns the kill switch on if the database has lost
   * rows.
   */
  public void settleOverdue() {
    store.noticeLoss();
    while (store.read(transaction -> transaction.hasOverdue())) {
      store.write(
          transaction -> {
            DeciderStore.settleOverdue(transaction, SETTLED_AT_ONCE);
            return true;
          });
    }
  }

  /** Tells whether the kill switch is on. */
  public boolean killSwitch() {
    return store.read(transaction -> transaction.killSwitch());
  }

  /**
   * Sets the kill switch for every node. On, it denies all but tier 0, and revokes the
   * status-checked permits that are out. Turning it off brings none back.
   *
   * @return how many permits were revoked
   */
  @CanIgnoreReturnValue
  public int setKillSwitch(boolean on, String by) {
    String name = ArgumentChecks.name("the admin's name", by);
    return store.write(transaction -> KillSwitch.set(transaction, on, name, null));
  }

  /**
   * Call this after restoring the database from a backup, before any node serves it. It turns the
   * kill switch on, and denies every open approval, since each may have been used already.
   *
   * @return how many approvals were denied
   */
  @CanIgnoreReturnValue
  public int markRestored(String by) {
    String name = ArgumentChecks.name("the admin's name", by);
    return store.write(
        transaction ->
            LedgerLossGuard.markRestored(
                transaction, name, "the database was restored from a backup"));
  }

  /** Signs a status list as it is now. Serve it as {@code application/statuslist+jwt}, uncached. */
  public Optional<String> statusList(long number) {
    Instant before = store.clock().instant();
    return minter.canRevoke()
        ? store
            .read(transaction -> new RevocationTable(transaction).list(number))
            .map(list -> minter.signList(number, list, before))
        : Optional.empty();
  }

  /**
   * Returns a name for whoever holds a secret: the same on every node, and no help in guessing it
   * from an export.
   */
  public String nameOfKey(String secret) {
    String salt = store.read(DeciderTransaction::salt);
    return "key:" + Digests.ofTuple(salt, secret).substring(0, 2 * FINGERPRINT_BYTES);
  }

  /** Returns the proposals. */
  public Approvals approvals() {
    return approvals;
  }

  /** Returns the policies' versions. */
  public Versions versions() {
    return new Versions(store);
  }

  /** Returns the ledger. */
  public Ledger ledger() {
    return new Ledger(store);
  }

  /** Closes the database, but not a data source of yours. */
  @Override
  public void close() {
    store.close();
  }

  /** Collects a decider's settings. Not thread-safe. */
  public static final class Builder {
    private @Nullable PolicySet policies;
    private @Nullable String issuer;
    private @Nullable SigningKey key;
    private @Nullable URI statusBase;
    private @Nullable ZoneId zone;
    private Clock clock = Clock.systemUTC();
    private long bytesPerMinute = RateLimit.DEFAULT_BYTES_PER_MINUTE;

    private Builder() {}

    /**
     * Sets the first version of a new database. For any other they must be the ones in force: only
     * a ratification changes those. Without this, the database must be there already.
     */
    @CanIgnoreReturnValue
    public Builder policies(PolicySet policies) {
      this.policies = requireNonNull(policies, "policies");
      return this;
    }

    /** Sets the name in decision references and, with a key, in permits. */
    @CanIgnoreReturnValue
    public Builder issuer(String issuer) {
      this.issuer = ArgumentChecks.name("the issuer", issuer);
      return this;
    }

    /**
     * Sets the key that signs the ledger and, with an issuer name, permits. A ledger once signed
     * always needs one.
     */
    @CanIgnoreReturnValue
    public Builder key(SigningKey key) {
      this.key = requireNonNull(key, "key");
      return this;
    }

    /** Sets the URL under which you serve each {@link Decider#statusList}, by its number. */
    @CanIgnoreReturnValue
    public Builder statusBase(URI base) {
      statusBase = FetchUrls.prefix("the status lists' address", base);
      return this;
    }

    /**
     * Sets a new database's zone of days and months; any other must have it already. Default: UTC.
     */
    @CanIgnoreReturnValue
    public Builder zone(ZoneId zone) {
      this.zone = zone.normalized();
      return this;
    }

    /**
     * Sets how many bytes a minute each caller may add to the database through this decider. A
     * caller may use 16 minutes' worth at once. An ordinary decision counts as 2 KiB, and its
     * report as 1 KiB. Admins are never limited. Default: 1 MiB.
     */
    @CanIgnoreReturnValue
    public Builder rateLimit(long bytesPerMinute) {
      if (bytesPerMinute <= 0) {
        throw new IllegalArgumentException("the rate limit must be above zero");
      }
      this.bytesPerMinute = bytesPerMinute;
      return this;
    }

    /** Sets the clock. Default: the system's. */
    @CanIgnoreReturnValue
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /**
     * Opens the decider in a SQLite file. The driver, {@code org.xerial:sqlite-jdbc}, is yours to
     * add.
     */
    public Decider sqlite(Path file) {
      return open(create -> new SqliteDeciderDatabase(file, create));
    }

    /** Opens the decider in PostgreSQL. Give it a pool. */
    public Decider postgres(DataSource source) {
      return open(create -> new PostgresDeciderDatabase(source, create));
    }

    private Decider open(Function<Boolean, DeciderDatabase> database) {
      DeciderStore store =
          DeciderStore.open(database, policies != null, key, clock, DeciderException::new);
      try {
        boolean isNew =
            (policies != null || zone != null)
                && store.write(
                    new StartupCheck(policies == null ? null : policies.rules, zone)::run);
        return new Decider(
            store,
            PermitMinter.of(issuer, key, statusBase, clock),
            new RateLimit(bytesPerMinute),
            isNew);
      } catch (RuntimeException e) {
        store.close();
        throw e;
      }
    }
  }
}
