package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.security.Principal;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a request was authorized, and uses its permit up. Thread-safe: build one and keep it.
 * Only its {@link ReloadableTrust}, and what it has fetched, ever change.
 */
public final class PermitVerifier {
  private final ReloadableTrust trust;
  private final SizeLimits limits;
  private final StoreCalls storeCalls;
  private final AtomicReference<Steps> steps = new AtomicReference<>();

  private PermitVerifier(Builder builder, ReloadableTrust trust, ConsumeStore store) {
    this.trust = trust;
    limits = builder.limits;
    storeCalls = new StoreCalls(store, builder.storeDeadline);
    Settings settings =
        new Settings(
            limits,
            builder.clock,
            builder.presenterKeys,
            Map.copyOf(builder.actionRules),
            builder.status,
            builder.mandates,
            List.copyOf(builder.policies),
            new ConsumeStep(storeCalls, limits),
            builder.confirmationKey);
    Sources none = Sources.none(builder.fetcher, builder.clock);
    trust.require(next -> requireTypes(next, settings.actionRules().keySet()));
    trust.follow(
        next -> {
          Steps earlier = steps.get();
          steps.set(
              new Steps(next, (earlier == null ? none : earlier.sources).next(next), settings));
        });
  }

  /** Starts a verifier. It needs trust and a store. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns the trust in force. */
  public Trust trust() {
    return steps().trust;
  }

  /**
   * Runs a check on the trust in force, and on each that is to replace it. Trust at which it throws
   * is not put in force, for any verifier that shares the {@link ReloadableTrust}. A check cannot
   * be removed.
   */
  public void requireOfTrust(Consumer<Trust> check) {
    trust.require(check);
  }

  /**
   * Returns a line for each key set whose last fetch failed, for a health check. While its copy
   * still serves, a key that was withdrawn from it keeps working.
   */
  public List<String> keySetFailures() {
    return steps().sources.keySets().values().stream()
        .flatMap(set -> set.failure().stream())
        .sorted()
        .toList();
  }

  /** Returns the limits in force. */
  public SizeLimits sizeLimits() {
    return limits;
  }

  /** Runs the thirteen steps. The first that fails decides. It never throws. */
  public Verdict verify(Request request) {
    return verify(request, null);
  }

  /**
   * Does what {@link #verify(Request)} does, and tells the hooks who the server says is calling.
   */
  public Verdict verify(Request request, @Nullable Principal principal) {
    return steps().run(request, principal, true).orElseThrow();
  }

  /**
   * Runs the first twelve steps, for a report. It uses nothing up and signs nothing. <b>An empty
   * answer authorizes nothing</b>: the request may be a replay.
   *
   * @return the {@link Refused} or {@link CouldNotCheck} of the first step that fails
   */
  public Optional<Verdict> firstFailure(Request request, @Nullable Principal principal) {
    return steps().run(request, principal, false);
  }

  /**
   * Reads from the store, for a health check.
   *
   * @throws dev.boundpermit.verifier.store.ConsumeStoreException if it does not answer within the
   *     deadline
   */
  public void checkStore() {
    var unused = storeCalls.call(store -> store.find(""));
  }

  private Steps steps() {
    return requireNonNull(steps.get());
  }

  private static void requireTypes(Trust trust, Set<String> ruled) {
    for (String type : ruled) {
      if (!trust.actionTypes().containsKey(type)) {
        throw new IllegalStateException(
            "actionRule names " + quote(type) + ", which is not one of the trust's action types");
      }
    }
  }

  /** Collects a verifier's settings. Not thread-safe. No setting skips a step. */
  public static final class Builder {
    private final Map<String, ActionRule> actionRules = new HashMap<>();
    private final List<LocalPolicy> policies = new ArrayList<>();
    private @Nullable Supplier<ReloadableTrust> trust;
    private Fetcher fetcher = HttpFetch::get;
    private @Nullable ConsumeStore store;
    private Duration storeDeadline = Duration.ofMillis(1500);
    private @Nullable SigningKey confirmationKey;
    private Clock clock = Clock.systemUTC();
    private SizeLimits limits = SizeLimits.defaults();
    private PresenterKeys presenterKeys = lookup -> Optional.empty();
    private @Nullable StatusCheck status;
    private MandateEvaluator mandates = call -> Optional.empty();

    private Builder() {}

    /** Sets whom to trust, and for what. Required. */
    @CanIgnoreReturnValue
    public Builder trust(Trust trust) {
      requireNonNull(trust, "trust");
      this.trust = () -> ReloadableTrust.of(trust);
      return this;
    }

    /** Sets trust that can change while the verifier runs. Closing it is up to you. */
    @CanIgnoreReturnValue
    public Builder trust(ReloadableTrust trust) {
      requireNonNull(trust, "trust");
      this.trust = () -> trust;
      return this;
    }

    /**
     * Sets how key sets and status lists are fetched. Default: with the JDK's client and its
     * default certificates and proxy.
     */
    @CanIgnoreReturnValue
    public Builder fetcher(Fetcher fetcher) {
      this.fetcher = requireNonNull(fetcher, "fetcher");
      return this;
    }

    /** Sets where permits are used up. Required. Closing it is up to you. */
    @CanIgnoreReturnValue
    public Builder store(ConsumeStore store) {
      this.store = requireNonNull(store, "store");
      return this;
    }

    /**
     * Sets how long a request waits for the store, from a millisecond to a minute. After that it is
     * could-not-check, or its result is sent unstored. Default: 1.5 s.
     */
    @CanIgnoreReturnValue
    public Builder storeDeadline(Duration deadline) {
      if (deadline.compareTo(Duration.ofMillis(1)) < 0
          || deadline.compareTo(Duration.ofMinutes(1)) > 0) {
        throw new IllegalArgumentException(
            "the store's deadline must be from a millisecond to a minute");
      }
      this.storeDeadline = deadline;
      return this;
    }

    /** Sets the key that signs confirmations. Without one, responses have none. */
    @CanIgnoreReturnValue
    public Builder confirmationKey(SigningKey key) {
      this.confirmationKey = requireNonNull(key, "key");
      return this;
    }

    /** Sets the clock, by which key sets and status lists age too. Default: the system's. */
    @CanIgnoreReturnValue
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /** Sets the limits on size and nesting. */
    @CanIgnoreReturnValue
    public Builder sizeLimits(SizeLimits limits) {
      this.limits = requireNonNull(limits, "limits");
      return this;
    }

    /** Sets where to look for a presenter's key that the trust does not list. */
    @CanIgnoreReturnValue
    public Builder presenterKeys(PresenterKeys presenterKeys) {
      this.presenterKeys = requireNonNull(presenterKeys, "presenterKeys");
      return this;
    }

    /** Sets your own rule for deriving the action of one of the trust's types. */
    @CanIgnoreReturnValue
    public Builder actionRule(String actionType, ActionRule rule) {
      actionRules.put(actionType, requireNonNull(rule, "rule"));
      return this;
    }

    /** Sets a source of status in place of the issuers' status lists. */
    @CanIgnoreReturnValue
    public Builder statusCheck(StatusCheck status) {
      this.status = requireNonNull(status, "status");
      return this;
    }

    /**
     * Sets the evaluator of mandates. Without one, a permit that cites a mandate is refused, unless
     * each of its types is {@code mandate_optional}.
     */
    @CanIgnoreReturnValue
    public Builder mandateEvaluator(MandateEvaluator mandates) {
      this.mandates = requireNonNull(mandates, "mandates");
      return this;
    }

    /** Adds a policy of your own. With several, they run in this order, and each must allow. */
    @CanIgnoreReturnValue
    public Builder localPolicy(LocalPolicy policy) {
      policies.add(requireNonNull(policy, "policy"));
      return this;
    }

    /**
     * Returns the verifier, which fetches the trust's key sets from now until it is
     * garbage-collected.
     *
     * @throws IllegalStateException naming the setting that is missing or contradicts another
     */
    public PermitVerifier build() {
      if (trust == null) {
        throw new IllegalStateException("trust is not set");
      }
      if (store == null) {
        throw new IllegalStateException(
            "store is not set; there is no default, since a store that forgets allows replays");
      }
      return new PermitVerifier(this, trust.get(), store);
    }
  }
}
