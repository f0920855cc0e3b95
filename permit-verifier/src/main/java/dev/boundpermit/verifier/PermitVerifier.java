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
import org.jspecify.annotations.Nullable;

/**
 * Checks that a request was authorized, and uses its permit up. Immutable and thread-safe: build
 * one and keep it.
 */
public final class PermitVerifier {
  private final Trust trust;
  private final SizeLimits limits;
  private final Clock clock;
  private final FormStep form;
  private final IssuerStep issuer;
  private final AudienceStep audience;
  private final LifetimeStep lifetime;
  private final TypeStep type;
  private final ContentStep content;
  private final SignatureStep signature;
  private final ActionStep action;
  private final CurrentnessStep currentness;
  private final MandateStep mandate;
  private final PolicyStep policy;
  private final ConsumeStep consume;
  private final StoreCalls storeCalls;
  private final @Nullable SigningKey confirmationKey;

  private PermitVerifier(Builder builder, Trust trust, ConsumeStore store) {
    this.trust = trust;
    limits = builder.limits;
    clock = builder.clock;
    form = new FormStep(builder.limits);
    issuer = new IssuerStep(trust);
    audience = new AudienceStep(trust);
    lifetime = new LifetimeStep(trust);
    type = new TypeStep(trust);
    content = new ContentStep(builder.limits);
    signature =
        new SignatureStep(trust, builder.limits, new KeyDirectory(trust, builder.presenterKeys));
    action = new ActionStep(trust, builder.limits, builder.actionRules);
    currentness = new CurrentnessStep(builder.status);
    mandate = new MandateStep(trust, builder.mandates);
    policy = new PolicyStep(builder.policies);
    storeCalls = new StoreCalls(store, builder.storeDeadline);
    consume = new ConsumeStep(storeCalls, builder.limits);
    confirmationKey = builder.confirmationKey;
  }

  /** Starts a verifier. It needs trust and a store. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns the trust in force. */
  public Trust trust() {
    return trust;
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
    return run(request, principal, true).orElseThrow();
  }

  /**
   * Runs the first twelve steps, for a report. It uses nothing up and signs nothing. <b>An empty
   * answer authorizes nothing</b>: the request may be a replay.
   *
   * @return the {@link Refused} or {@link CouldNotCheck} of the first step that fails
   */
  public Optional<Verdict> firstFailure(Request request, @Nullable Principal principal) {
    return run(request, principal, false);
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

  private Optional<Verdict> run(Request request, @Nullable Principal principal, boolean inEarnest) {
    Witness witness = Witness.NONE;
    try {
      long now = clock.instant().getEpochSecond();
      Token token = form.check(request);
      SignedPermit signed = issuer.check(token, now);
      audience.check(signed);
      Lifetime times = lifetime.check(signed, now);
      List<TypeStep.Entry> entries = type.check(signed);
      Permit permit = ScopeStep.check(signed, times, entries);
      ContentStep.Content body = content.check(request);
      SignatureStep.Bound bound =
          signature.check(new Presentation(permit, request, principal), now);
      // No sooner, so that a stranger gets no signature from us.
      if (inEarnest && confirmationKey != null) {
        witness = Witness.of(confirmationKey, bound, body, now);
      }
      Call call = action.check(bound.presentation(), body);
      currentness.check(call);
      mandate.check(call);
      policy.check(call);
      return inEarnest ? Optional.of(consume.reserve(call, body, witness, now)) : Optional.empty();
    } catch (Stop stop) {
      return Optional.of(witness.confirm(stop.verdict));
    } catch (RuntimeException | Error unforeseen) {
      return Optional.of(
          new CouldNotCheck(
              null, Dependency.INTERNAL, unforeseen.getClass().getName(), unforeseen));
    }
  }

  /** Collects a verifier's settings. Not thread-safe. No setting skips a step. */
  public static final class Builder {
    private final Map<String, ActionRule> actionRules = new HashMap<>();
    private final List<LocalPolicy> policies = new ArrayList<>();
    private @Nullable Trust trust;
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
      this.trust = requireNonNull(trust, "trust");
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

    /** Sets the clock, which is read once for each request. Default: the system's. */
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

    /**
     * Sets the source of status. Without one, a {@code status-checked} permit is could-not-check.
     */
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
     * Returns the verifier.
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
      for (String ruled : actionRules.keySet()) {
        if (!trust.actionTypes().containsKey(ruled)) {
          throw new IllegalStateException(
              "actionRule names "
                  + quote(ruled)
                  + ", which is not one of the trust's action types");
        }
      }
      return new PermitVerifier(this, trust, store);
    }
  }
}
