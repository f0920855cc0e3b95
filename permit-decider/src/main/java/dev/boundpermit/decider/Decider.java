package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.decider.internal.engine.ArgumentChecks;
import dev.boundpermit.decider.internal.engine.BearerKey;
import dev.boundpermit.decider.internal.engine.DecideOperation;
import dev.boundpermit.decider.internal.engine.PermitMinter;
import dev.boundpermit.decider.internal.engine.RateLimit;
import dev.boundpermit.decider.internal.engine.ReleaseOperation;
import dev.boundpermit.decider.internal.engine.ReportOperation;
import dev.boundpermit.decider.internal.engine.StartupCheck;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.store.ChangeRequests;
import dev.boundpermit.decider.internal.store.CounterPurge;
import dev.boundpermit.decider.internal.store.DatabaseBackend;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.ExpectedReads;
import dev.boundpermit.decider.internal.store.IntentTable;
import dev.boundpermit.decider.internal.store.KillSwitch;
import dev.boundpermit.decider.internal.store.LedgerLossGuard;
import dev.boundpermit.decider.internal.store.PostgresBackend;
import dev.boundpermit.decider.internal.store.RevocationTable;
import dev.boundpermit.decider.internal.store.SqliteBackend;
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
 * Decides whether an agent may take an action, and mints the permit where a policy asks for one.
 *
 * <p>Every answer is committed to the database before it is returned, and any failure is a {@link
 * DeciderException}. A decider is thread-safe. Any number of deciders may share a database, and
 * each of them is then called a node.
 */
public final class Decider implements AutoCloseable {
  private static final int SETTLED_AT_ONCE = 100;
  private static final int FINGERPRINT_BYTES = 16;

  final DeciderStore store;
  private final PermitMinter minter;
  private final RateLimit rateLimit;
  private final Approvals approvals;
  private final Webhooks webhooks;
  private final Anchors anchors;
  private final boolean isNew;

  private Decider(DeciderStore store, PermitMinter minter, RateLimit rateLimit, boolean isNew) {
    this.rateLimit = rateLimit;
    this.approvals = new Approvals(store, minter);
    this.webhooks = new Webhooks(store);
    this.anchors = new Anchors(store, store.key());
    this.isNew = isNew;
    this.store = store;
    this.minter = minter;
  }

  /** Starts a decider's settings. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Checks a request against the policies. If the action is permitted, its cost is reserved under
   * each cap and limit that applies.
   */
  public Decision decide(Caller caller, ActionRequest request) {
    return decide(caller, request, null);
  }

  /**
   * Decides for an {@link ActionExecutor}, which passes the types of action that it can run. Other
   * callers pass null.
   */
  Decision decide(Caller caller, ActionRequest request, @Nullable Set<String> connectors) {
    DecideOperation operation =
        new DecideOperation(
            minter, store.lastRules(), caller.identity, request.data, connectors, rateLimit);
    return new Decision(store.write(() -> operation.expectedReads(store), operation::run).get());
  }

  /**
   * Shows how a request would be decided now, and why. It records and reserves nothing, and takes
   * the request for a new one, whatever its id.
   */
  public Explanation explain(Caller caller, ActionRequest request) {
    return new Explanation(
        store.read(
            new DecideOperation(
                    minter, store.lastRules(), caller.identity, request.data, null, null)
                ::explain));
  }

  /** Returns the policies under which a caller may ask. It records nothing. */
  public CallerPolicies policiesFor(Caller caller) {
    return store.read(transaction -> new CallerPolicies(transaction, caller.identity));
  }

  /**
   * Records the outcome of a permitted action. The caller who was permitted reports once, within an
   * hour. If it is still unknown whether the action had an effect, a later report is accepted too,
   * provided that it has the recipient's confirmation.
   */
  @CanIgnoreReturnValue
  public Decision report(Caller caller, Report report) {
    return new Decision(
        store
            .write(
                () -> ExpectedReads.ofReport(report.data.intent()),
                transaction ->
                    new ReportOperation(transaction, minter.issuer())
                        .run(caller.identity, report.data, rateLimit))
            .get());
  }

  /**
   * Releases the reserved money of an action that an admin has found to have had no effect, whether
   * it was reported or not. This is refused while the action's permit could still be used.
   */
  @CanIgnoreReturnValue
  public Decision release(long decisionId, String by) {
    return release(decisionId, Actor.named(by), false);
  }

  /**
   * Releases the money even if the permit could still be used. If it is used after all, spending
   * may exceed the caps.
   */
  @CanIgnoreReturnValue
  public Decision forceRelease(long decisionId, String by) {
    return release(decisionId, Actor.named(by), true);
  }

  /**
   * Does what {@link #release(long, String)} does, or with {@code force} what {@link #forceRelease}
   * does.
   */
  @CanIgnoreReturnValue
  public Decision release(long decisionId, Actor by, boolean force) {
    return new Decision(
        by.write(
                store,
                transaction ->
                    new ReleaseOperation(transaction, minter.issuer())
                        .run(decisionId, by.identity, force),
                Role.ADMIN)
            .get());
  }

  /** Returns the time zone in which caps count days and months. */
  public ZoneId zone() {
    return store.read(transaction -> transaction.zone());
  }

  /** Changes the time zone for every node. What was spent today and this month still counts. */
  public void setZone(ZoneId zone, String by) {
    setZone(zone, Actor.named(by));
  }

  /** Does what {@link #setZone(ZoneId, String)} does, as an actor. */
  public void setZone(ZoneId zone, Actor by) {
    by.write(
        store,
        transaction -> ZoneSetting.set(transaction, zone.normalized(), by.identity),
        Role.ADMIN);
  }

  /**
   * Returns messages to show an operator at start-up, such as that this node lacks a setting that a
   * rule's permits need, or that too few principals could grant a proposal.
   */
  public List<String> notices() {
    List<String> notices =
        new ArrayList<>(
            isNew ? List.of("this is a new database: nothing is spent yet") : List.of());
    for (Rule rule : store.read(DeciderTransaction::rules).all()) {
      minter
          .missingSetting(rule.permitSettings())
          .ifPresent(
              setting ->
                  notices.add(
                      quote(rule.type()) + " is always denied here: its permit needs " + setting));
    }
    notices.addAll(principals().shortfalls());
    return notices;
  }

  /**
   * Tries a write to the database that leaves nothing behind, for a health check. Calls within one
   * second share one attempt.
   *
   * @throws DeciderException of the kind {@code UNAVAILABLE}, if this node could not record a
   *     decision now, as when its signer fails, or the database does not answer within 3 s
   */
  public void checkDatabase() {
    store.checkWritable();
  }

  /** Returns how many permitted actions wait for their report. */
  public long pendingIntents() {
    return store.read(transaction -> new IntentTable(transaction).countPending());
  }

  /**
   * Records every permitted action whose report is overdue, and every proposal that has expired.
   * The money of an unreported action counts as spent, because the action may have happened. It
   * also purges the counters of limits that have expired.
   *
   * <p>Every write does a few of these too. Like every write, this also turns the kill switch on if
   * the database has lost rows.
   */
  public void settleOverdue() {
    store.checkForLostRows();
    while (store.read(transaction -> transaction.hasOverdue())) {
      store.write(
          transaction -> {
            DeciderStore.settleOverdue(transaction, SETTLED_AT_ONCE);
            return true;
          });
    }
    while (store.read(transaction -> new CounterPurge(transaction).isDue())) {
      store.write(transaction -> new CounterPurge(transaction).run());
    }
  }

  /** Tells whether the kill switch is on. */
  public boolean killSwitch() {
    return store.read(transaction -> transaction.killSwitch());
  }

  /**
   * Turns the kill switch on or off for every node. While it is on, every action is denied, except
   * that requests at tier 0 are still recorded. Turning it on revokes the outstanding
   * status-checked permits, and turning it off does not restore them.
   *
   * @return how many permits were revoked
   */
  @CanIgnoreReturnValue
  public int setKillSwitch(boolean on, String by) {
    return setKillSwitch(on, Actor.named(by));
  }

  /** Does what {@link #setKillSwitch(boolean, String)} does, as an actor. */
  @CanIgnoreReturnValue
  public int setKillSwitch(boolean on, Actor by) {
    return by.write(
        store, transaction -> KillSwitch.set(transaction, on, by.identity, null), Role.ADMIN);
  }

  /**
   * Call this after restoring the database from a backup, before any node serves it. It turns the
   * kill switch on, stops the {@link Anchors}, and denies every open approval, since each may have
   * been used already.
   *
   * @return how many approvals were denied
   */
  @CanIgnoreReturnValue
  public int markRestored(String by) {
    return markRestored(Actor.named(by));
  }

  /** Does what {@link #markRestored(String)} does, as an actor. */
  @CanIgnoreReturnValue
  public int markRestored(Actor by) {
    return by.write(
        store,
        transaction ->
            LedgerLossGuard.markRestored(
                transaction, by.identity, "the database was restored from a backup"),
        Role.ADMIN);
  }

  /**
   * Returns the signed status list with this number, which tells recipients which permits are
   * revoked. Serve it as {@code application/statuslist+jwt}, uncached.
   */
  public Optional<String> statusList(long number) {
    Instant before = store.clock().instant();
    return minter.canRevoke()
        ? store
            .read(transaction -> new RevocationTable(transaction).list(number))
            .map(list -> store.signing(() -> minter.signList(number, list, before)))
        : Optional.empty();
  }

  /**
   * Derives a caller's name from a secret, such as an API key. The name is the same on every node.
   * It is salted, so an export of the ledger does not help anyone to guess the secret.
   */
  public String nameOfKey(String secret) {
    String salt = store.read(DeciderTransaction::salt);
    return BearerKey.UNNAMED + Digests.ofTuple(salt, secret).substring(0, 2 * FINGERPRINT_BYTES);
  }

  /** Returns the means to list and answer proposals. */
  public Approvals approvals() {
    return approvals;
  }

  /** Returns the means to read and change the policies. */
  public Versions versions() {
    return new Versions(store);
  }

  /** Returns the means to manage and authenticate agents and people. */
  public Principals principals() {
    return new Principals(store);
  }

  /** Returns the changes that wait for a second admin, the oldest first. */
  public List<ChangeRequest> changeRequests() {
    return store.read(transaction -> new ChangeRequests(transaction).waiting()).stream()
        .map(ChangeRequest::new)
        .toList();
  }

  /** Returns the means to see what is used and what is left. */
  public Budgets budgets() {
    return new Budgets(store);
  }

  /** Returns the ledger. */
  public Ledger ledger() {
    return new Ledger(store);
  }

  /** Returns the means to anchor the ledger. */
  public Anchors anchors() {
    return anchors;
  }

  /** Returns the means to prove one row or one decision to someone else. */
  public Proofs proofs() {
    return new Proofs(store);
  }

  /** Returns the means to send events to HTTP endpoints. */
  public Webhooks webhooks() {
    return webhooks;
  }

  /**
   * Stops the webhooks and the anchors, and closes the database, but not a data source of yours.
   */
  @Override
  public void close() {
    webhooks.stop();
    anchors.stop();
    store.close();
  }

  /** Collects a decider's settings. Not thread-safe. */
  public static final class Builder {
    private @Nullable PolicySet policies;
    private boolean storedPolicies;
    private boolean createIfMissing;
    private @Nullable String issuer;
    private @Nullable Signer key;
    private @Nullable URI statusBase;
    private @Nullable ZoneId zone;
    private Clock clock = Clock.systemUTC();
    private long bytesPerMinute = RateLimit.DEFAULT_BYTES_PER_MINUTE;

    private Builder() {}

    /**
     * Sets the policies. A new database stores them as its first version. An existing database must
     * already have them in force, because only {@link Versions#ratify(PolicySet, String)} changes
     * policies. If you set none, the database must exist already.
     */
    @CanIgnoreReturnValue
    public Builder policies(PolicySet policies) {
      this.policies = requireNonNull(policies, "policies");
      return this;
    }

    /**
     * Decides by whichever policies are in force in the database, so that a node can restart after
     * a ratification. Opening fails unless the database exists, can be written, and has policies
     * that can decide. A decider with neither this nor {@link #policies} checks none of that, which
     * suits a program that only reads.
     */
    @CanIgnoreReturnValue
    public Builder storedPolicies() {
      storedPolicies = true;
      return this;
    }

    /**
     * Creates the database if there is none, even with no {@link #policies}, so that principals can
     * be added before the first start. Until it has policies, it denies everything.
     */
    @CanIgnoreReturnValue
    public Builder createIfMissing() {
      createIfMissing = true;
      return this;
    }

    /**
     * Sets the issuer's name, which goes into permits and into references to decisions. Permits
     * also need a {@link #key}.
     */
    @CanIgnoreReturnValue
    public Builder issuer(String issuer) {
      this.issuer = ArgumentChecks.name("the issuer", issuer);
      return this;
    }

    /**
     * Sets the key that signs the ledger's rows. It also signs permits, if there is an issuer name.
     * Once a ledger is signed, every decider that writes to it needs a key. While a signer fails,
     * each call that needs a signature changes nothing and throws {@code UNAVAILABLE}.
     */
    @CanIgnoreReturnValue
    public Builder key(Signer key) {
      this.key = CheckedSigner.of(key);
      return this;
    }

    /** Sets the URL under which you serve each {@link Decider#statusList}, by its number. */
    @CanIgnoreReturnValue
    public Builder statusBase(URI base) {
      statusBase = FetchUrls.prefix("the status lists' address", base);
      return this;
    }

    /**
     * Sets the time zone in which a new database counts days and months. An existing database must
     * already have this zone. Default: UTC.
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
      return open(create -> new SqliteBackend(file, create));
    }

    /** Opens the decider in PostgreSQL. The data source should be a connection pool. */
    public Decider postgres(DataSource source) {
      return open(create -> new PostgresBackend(source, create));
    }

    private Decider open(Function<Boolean, DatabaseBackend> database) {
      DeciderStore store =
          DeciderStore.open(
              database, policies != null || createIfMissing, key, clock, DeciderException::new);
      try {
        boolean decides = policies != null || storedPolicies;
        boolean isNew =
            (decides || zone != null)
                && store.write(
                    new StartupCheck(decides, policies == null ? null : policies.rules, zone)::run);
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
