package dev.boundpermit.redis;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.verifier.internal.store.DurableStore;
import dev.boundpermit.verifier.internal.store.DurableStoreSettings;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.QueuedConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A durable store in one Redis or Valkey server. It purges itself, a few records with each
 * reservation. Until it is closed, it also looks for lost records and drops expired responses every
 * few seconds in the background.
 */
public final class RedisConsumeStore implements QueuedConsumeStore, AutoCloseable {
  private static final int PURGED_PER_CALL = 500;

  private final StoreScript script;
  private final DurableStore durable;

  private RedisConsumeStore(StoreScript script, DurableStore durable) {
    this.script = script;
    this.durable = durable;
  }

  /** Does what {@link Builder#connect} does, with the default settings. */
  public static RedisConsumeStore connect(String url) {
    return builder().connect(url);
  }

  /** Starts a store's settings. */
  public static Builder builder() {
    return new Builder();
  }

  @Override
  public ReserveResult reserve(Reservation reservation) {
    return durable.reserve(reservation);
  }

  @Override
  public boolean complete(String key, Completion completion) {
    return durable.complete(key, completion);
  }

  @Override
  public CompletableFuture<Optional<ReserveResult>> queueReserve(Reservation reservation) {
    return durable.queueReserve(reservation);
  }

  @Override
  public CompletableFuture<Optional<Boolean>> queueComplete(String key, Completion completion) {
    return durable.queueComplete(key, completion);
  }

  @Override
  public boolean resolve(String key, Completion completion, Instant now) {
    long keepUntil = durable.keepUntil(now);
    return !script
        .run("resolve", key, RecordFormat.write(completion), completion.isSettled(), keepUntil)
        .isEmpty();
  }

  @Override
  public Optional<StoredReservation> find(String key) {
    return RecordFormat.read(script.run("find", key)).stream().findFirst();
  }

  @Override
  public List<StoredReservation> unsettled(String afterKey, int most) {
    return RecordFormat.read(script.run("unsettled", afterKey, most));
  }

  @Override
  @CanIgnoreReturnValue
  public long purge(Instant now) {
    return durable.purge(now, PURGED_PER_CALL);
  }

  @Override
  public void checkWritable(Instant now) {
    durable.checkWritable(now, PURGED_PER_CALL);
  }

  @Override
  public void markRestored() {
    durable.markRestored();
  }

  @Override
  public ReserveResult reserveToClose(Reservation reservation) {
    return durable.reserveToClose(reservation);
  }

  @Override
  public void markUnprotected() {
    durable.markUnprotected();
  }

  @Override
  public void markProtected() {
    durable.markProtected();
  }

  @Override
  public Optional<Instant> unprotectedUntil() {
    return durable.unprotectedUntil();
  }

  /** Closes the connection. From then on, requests are could-not-check. */
  @Override
  public void close() {
    durable.stopMaintenance();
    script.close();
  }

  /** Collects a store's settings. A wrong one is an {@code IllegalArgumentException}. */
  public static final class Builder {
    private final DurableStoreSettings settings = new DurableStoreSettings();
    private String name = "boundpermit";
    private boolean assumeDurable;
    private boolean create = true;

    private Builder() {}

    /**
     * Sets how long a settled record is kept after its reservation, and at least until 60 s after
     * its permit's expiry. Default: 24 hours.
     */
    @CanIgnoreReturnValue
    public Builder retention(Duration retention) {
      settings.retention(retention);
      return this;
    }

    /**
     * Sets the name that starts each key, in braces. Stores of two names know nothing of each
     * other. Default: {@code boundpermit}.
     */
    @CanIgnoreReturnValue
    public Builder name(String name) {
      if (!name.matches("[\\w.:-]+")) {
        throw new IllegalArgumentException("a store's name has letters, digits and _ . : - alone");
      }
      this.name = name;
      return this;
    }

    /**
     * Assumes that the settings which a hosted server hides are safe. Settings that it does show,
     * in {@code CONFIG GET} or {@code INFO}, are still checked. Default: false.
     */
    @CanIgnoreReturnValue
    public Builder assumeDurable(boolean assumeDurable) {
      this.assumeDurable = assumeDurable;
      return this;
    }

    /** Sets whether a store that is not there is started empty. Default: true. */
    @CanIgnoreReturnValue
    public Builder create(boolean create) {
      this.create = create;
      return this;
    }

    /**
     * If this call creates the store, assumes that no earlier store was lost. The returned object
     * then accepts permits that were issued before the store was created. Objects that open the
     * store later do not, and none closes such a permit as never used. Use it for tests and single
     * checks only: <b>a server that sets it can pay twice after losing its store</b>. Default:
     * false.
     */
    @CanIgnoreReturnValue
    public Builder assumeFirstStart(boolean assumeFirstStart) {
      settings.assumeFirstStart = assumeFirstStart;
      return this;
    }

    /**
     * Sets whether the store is opened only to read and resolve its records. It is then neither
     * created nor migrated, and does no work in the background. Default: false.
     */
    @CanIgnoreReturnValue
    public Builder forOperator(boolean forOperator) {
      settings.forOperator = forOperator;
      return this;
    }

    /**
     * Sets the clock by which the store dates its creation, for a verifier that has a clock of its
     * own. A loss is dated by the later of this clock and the system's. Default: the system's.
     */
    @CanIgnoreReturnValue
    public Builder clock(Clock clock) {
      settings.clock = Objects.requireNonNull(clock, "clock");
      return this;
    }

    /**
     * Connects, and checks that the server will neither evict nor lose a write that it has
     * acknowledged. After a break it connects and checks again by itself.
     *
     * @param url such as {@code rediss://user:password@host:6379/0}
     * @throws dev.boundpermit.verifier.store.ConsumeStoreException if the server cannot be reached,
     *     or saying what to set
     */
    public RedisConsumeStore connect(String url) {
      StoreScript script = new StoreScript(new RedisConnection(url, assumeDurable), name);
      try {
        boolean isNew = false;
        if (settings.forOperator) {
          var unused = script.run("find", "");
        } else {
          isNew =
              !script.run("open", "", create, settings.clock.instant().getEpochSecond()).isEmpty();
        }
        RedisRecords records = new RedisRecords(script, create && !settings.forOperator);
        return new RedisConsumeStore(script, settings.open(records, isNew));
      } catch (RuntimeException e) {
        script.close();
        throw e;
      }
    }
  }
}
