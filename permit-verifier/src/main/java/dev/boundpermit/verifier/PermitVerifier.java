package dev.boundpermit.verifier;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.audit.AuditSink;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.verifier.internal.audit.Auditor;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.internal.context.VerificationContext;
import dev.boundpermit.verifier.internal.fetch.FetchCaches;
import dev.boundpermit.verifier.internal.fetch.HttpFetch;
import dev.boundpermit.verifier.internal.fetch.KeySetCache;
import dev.boundpermit.verifier.internal.recording.RecordedAnswers;
import dev.boundpermit.verifier.internal.recording.RecordedRequest;
import dev.boundpermit.verifier.internal.rule.RuleLabel;
import dev.boundpermit.verifier.internal.store.UnprotectedMark;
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
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a request was authorized, and uses its permit up. Thread-safe: build one and keep it.
 * Its settings never change, except the trust when that is a {@link ReloadableTrust}.
 */
public final class PermitVerifier implements AutoCloseable {
  private record ActiveTrust(Steps steps, FetchCaches caches) {}

  private final ReloadableTrust trust;
  private final SizeLimits limits;
  private final TimedStoreCalls storeCalls;
  private final Auditor auditor;
  private final @Nullable ConfirmationKey confirmationKey;
  private final ConsumeStep consume;
  private final UnprotectedMark unprotected;
  private final @Nullable Recording recording;
  private final List<String> hookNames;
  private final AtomicReference<ActiveTrust> inForce = new AtomicReference<>();
  private final String node = UUID.randomUUID() + "/";
  private final AtomicLong deliveries = new AtomicLong();

  private PermitVerifier(Builder builder, ReloadableTrust trust, ConsumeStore store) {
    this.trust = trust;
    limits = builder.limits;
    recording = builder.recording;
    Clock clock = builder.clock;
    storeCalls = new TimedStoreCalls(store, builder.storeDeadline, clock);
    auditor =
        new Auditor(
            builder.sinks,
            builder.auditFailure == AuditFailure.STOP,
            builder.unauthenticatedPerMinute,
            builder.storeDeadline,
            clock);
    confirmationKey =
        builder.confirmationKey == null ? null : new ConfirmationKey(builder.confirmationKey);
    consume = new ConsumeStep(storeCalls, limits, auditor, confirmationKey);
    TimedStoreCalls calls = storeCalls;
    unprotected = new UnprotectedMark(() -> calls.run(ConsumeStore::markUnprotected));
    Hooks hooks =
        new Hooks(
            builder.presenterKeys,
            Map.copyOf(builder.actionRules),
            builder.status,
            builder.mandates,
            List.copyOf(builder.rules));
    hookNames = hooks.names();
    Fetcher fetcher = builder.fetcher;
    FetchCaches none =
        FetchCaches.none((url, maxBytes) -> fetcher.fetch(new Fetch(url, maxBytes)), clock);
    trust.require(hooks::requireConsistentWith);
    trust.follow(
        next -> {
          ActiveTrust earlier = inForce.get();
          FetchCaches caches = (earlier == null ? none : earlier.caches()).next(next);
          Lookups live = hooks.lookups(next, caches);
          Lookups lookups = recording == null ? live : RecordedAnswers.noting(live, hookNames);
          inForce.set(new ActiveTrust(new Steps(next, limits.request, clock, lookups), caches));
        });
  }

  /** Starts a verifier. It needs trust and a store. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns the trust in force. */
  public Trust trust() {
    return inForce().steps().trust;
  }

  /**
   * Adds a check that runs now on the current trust, and later on each replacement. If the check
   * throws, the replacement is rejected for every verifier that shares the {@link ReloadableTrust}.
   * A check cannot be removed.
   */
  public void requireOfTrust(Consumer<Trust> check) {
    trust.require(check);
  }

  /**
   * Returns a line for each key set whose last fetch failed, for a health check. The verifier goes
   * on using its last good copy for a while, so a key that was withdrawn meanwhile still works.
   */
  public List<String> keySetFailures() {
    return inForce().caches().keySets().values().stream()
        .flatMap(set -> set.failure().stream())
        .sorted()
        .toList();
  }

  /** Returns the limits in force. */
  public SizeLimits sizeLimits() {
    return limits;
  }

  /**
   * Runs the thirteen steps. The first that fails decides. It never throws.
   *
   * <p>It also answers a close: a POST to a path that ends in {@code /.well-known/aadp-close}, by
   * which an agent asks what became of its permit. A close is never {@link Verified}.
   */
  public Verdict verify(Request request) {
    return verify(request, null);
  }

  /**
   * Does what {@link #verify(Request)} does, and tells the hooks who the server says is calling.
   */
  public Verdict verify(Request request, @Nullable Principal principal) {
    return run(request, principal, consume).orElseThrow();
  }

  /**
   * Runs the first twelve steps, for a report. It uses nothing up and signs nothing. <b>An empty
   * answer authorizes nothing</b>: the request may be a replay. Its events have the mode {@code
   * observe}. The first call does what {@link #markUnprotected} does, but never throws.
   *
   * @return the {@link Refused} or {@link CouldNotCheck} of the first step that fails
   */
  public Optional<Verdict> firstFailure(Request request, @Nullable Principal principal) {
    unprotected.setWhenPossible();
    return run(request, principal, null);
  }

  /**
   * Tells the store that this node carries out actions without {@link #verify}, so that no node
   * answers a close with "never used". Call it before the first such action. It holds until an
   * operator calls {@link ConsumeStore#markProtected} after this verifier has stopped.
   *
   * @throws dev.boundpermit.verifier.store.ConsumeStoreException if the store fails
   */
  public void markUnprotected() {
    unprotected.set();
  }

  /**
   * Checks a request whose body has not been read, so that a server can decide whether to wait for
   * it. <b>It authorizes nothing</b> and uses nothing up: unless there is a failure, read the body
   * and call {@link #verify}. A failure is logged and recorded as any verdict is. It never throws.
   *
   * @param head the request, with no body
   */
  public HeadCheck checkHead(Request head, @Nullable Principal principal) {
    Steps steps = inForce().steps();
    VerificationContext context = newContext(head, principal, steps);
    HeadCheck check = steps.runOnHead(context);
    if (check.failure().isPresent()) {
      record(context, logged(context, check.failure(), Mode.ENFORCE));
    }
    return check;
  }

  /**
   * Tries a write to the store that leaves nothing behind, for a health check. Calls within one
   * second share one attempt.
   *
   * @throws dev.boundpermit.verifier.store.ConsumeStoreException if the store could not reserve a
   *     permit now, or does not answer within the deadline
   */
  public void checkStore() {
    storeCalls.checkWritable();
  }

  /**
   * Returns why the last change to a {@linkplain ReloadableTrust#watching watched trust file} was
   * not put in force, for a health check. The earlier trust is still in force.
   */
  public Optional<String> trustFailure() {
    return trust.failure();
  }

  /**
   * Returns why the audit log cannot be written, for a health check. A log that was failing is
   * tried again first, and one that was not is {@linkplain AuditSink#checkWritable checked}, at
   * most once a second.
   */
  public Optional<String> auditFailure() {
    return auditor.failure();
  }

  /**
   * Returns why no confirmation could be signed now, for a health check. A key that is not in
   * memory signs a test message, at most once a second.
   */
  public Optional<String> confirmationKeyFailure() {
    return confirmationKey == null ? Optional.empty() : confirmationKey.failure();
  }

  /** Returns how many events the audit log has failed to take. */
  public long lostAuditEvents() {
    return auditor.lostEvents();
  }

  /**
   * Logs the unauthenticated requests that have only been counted so far, and stops refreshing key
   * sets in the background. Call it before you close the audit log. It closes nothing that you gave
   * to the builder.
   */
  @Override
  public void close() {
    auditor.close();
    unprotected.stopRenewing();
    inForce().caches().keySets().values().forEach(KeySetCache::retire);
  }

  private Optional<Verdict> run(
      Request request, @Nullable Principal principal, @Nullable ConsumeStep last) {
    Steps steps = inForce().steps();
    VerificationContext context = newContext(request, principal, steps);
    Optional<Verdict> verdict =
        logged(context, steps.run(context, last), last == null ? Mode.OBSERVE : Mode.ENFORCE)
            .map(steps.deadline::unlessExpired);
    record(context, verdict);
    return verdict;
  }

  private VerificationContext newContext(
      Request request, @Nullable Principal principal, Steps steps) {
    return new VerificationContext(
        request, principal, steps.trust, node + deliveries.incrementAndGet());
  }

  private void record(VerificationContext context, Optional<Verdict> verdict) {
    if (recording != null && !context.isClose) {
      recording.add(
          () ->
              new RecordedRequest(
                  context.id,
                  requireNonNull(context.at),
                  context.request,
                  limits.request,
                  hookNames,
                  new Fields(context.answers),
                  Finding.summarize(verdict)));
    }
  }

  /** Logs a verdict and returns it, unless it is a {@link Verified} that the log did not take. */
  private Optional<Verdict> logged(
      VerificationContext context, Optional<Verdict> verdict, Mode mode) {
    String confirmation = null;
    if (verdict.orElse(null) instanceof Refused refused) {
      confirmation = refused.confirmation;
    } else if (verdict.orElse(null) instanceof CouldNotCheck unchecked) {
      confirmation = unchecked.confirmation;
    }
    try {
      auditor.logVerification(context, Finding.summarize(verdict), confirmation, mode);
      return verdict;
    } catch (StepFailure.Unavailable notLogged) {
      ((Verified) verdict.orElseThrow()).nothingDone(ProblemResponses.nothingDone());
      return Optional.of(new CouldNotCheck(notLogged, null));
    }
  }

  private ActiveTrust inForce() {
    return requireNonNull(inForce.get());
  }

  /** What a request's head, which is all of it but the body, shows by itself. Immutable. */
  public static final class HeadCheck {
    private final @Nullable Verdict failure;
    private final @Nullable Permit permit;
    private final boolean isSigned;

    HeadCheck(@Nullable Verdict failure, @Nullable Permit permit, boolean isSigned) {
      this.failure = failure;
      this.permit = permit;
      this.isSigned = isSigned;
    }

    /**
     * Returns the {@link Refused} or {@link CouldNotCheck} of steps 1 to 6, which no body would
     * change.
     */
    public Optional<Verdict> failure() {
      return Optional.ofNullable(failure);
    }

    /**
     * Returns the permit, if steps 1 to 6 pass. The sender need not be its holder, unless it is
     * also {@linkplain #presented presented}.
     */
    public Optional<Permit> permit() {
      return Optional.ofNullable(permit);
    }

    /**
     * Returns the permit, if steps 1 to 6 pass and its key signed this head. The permit may have
     * been used or revoked, and the head may be a copy of an earlier one.
     */
    public Optional<Permit> presented() {
      return isSigned ? permit() : Optional.empty();
    }
  }

  /** Collects a verifier's settings. Not thread-safe. No setting skips a step. */
  public static final class Builder {
    private final Map<String, ActionRule> actionRules = new HashMap<>();
    private final List<Lookups.CodeRule> rules = new ArrayList<>();
    private final List<AuditSink> sinks = new ArrayList<>();
    private AuditFailure auditFailure = AuditFailure.STOP;
    private int unauthenticatedPerMinute = 60;
    private int unnamedRules;
    private @Nullable Recording recording;
    private @Nullable Supplier<ReloadableTrust> trust;
    private Fetcher fetcher = fetch -> HttpFetch.get(fetch.url(), fetch.maxBytes());
    private @Nullable ConsumeStore store;
    private Duration storeDeadline = Duration.ofMillis(1500);
    private @Nullable Signer confirmationKey;
    private Clock clock = Clock.systemUTC();
    private SizeLimits limits = SizeLimits.defaults();
    private @Nullable PresenterKeys presenterKeys;
    private @Nullable StatusCheck status;
    private @Nullable MandateEvaluator mandates;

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
     * default certificates, through the proxy that {@code https.proxyHost} or {@code HTTPS_PROXY}
     * names.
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
     * Sets how long a request waits for the store, and for the audit log, from a millisecond to a
     * minute. A verification that waits longer gets {@link CouldNotCheck}. A result that waits
     * longer is returned with a {@link Conclusion#storeFailure}. Default: 1.5 s.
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

    /**
     * Sets the key that signs confirmations. Without one, responses have none. If the signer fails,
     * a result is stored and returned without its confirmation, which a later repeat gets. New
     * permits then get {@link CouldNotCheck} until the signer works again.
     */
    @CanIgnoreReturnValue
    public Builder confirmationKey(Signer key) {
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

    /**
     * Adds an enforced {@link #rule} with no name of its own: the first is {@code local-policy-1}.
     */
    @CanIgnoreReturnValue
    public Builder localPolicy(LocalPolicy policy) {
      return rule("local-policy-" + ++unnamedRules, "unversioned", Mode.ENFORCE, policy);
    }

    /**
     * Adds a rule to step 12. Rules run in the order in which they were added, after the trust's
     * rules. Every enforced rule must allow the call. An observed rule is only logged: it changes
     * no verdict, even if it throws, but the request waits for it.
     *
     * @param name from 1 to 64 letters, digits and {@code . _ - / : +}; the same holds for the
     *     version
     */
    @CanIgnoreReturnValue
    public Builder rule(String name, String version, Mode mode, LocalPolicy policy) {
      RuleLabel label = new RuleLabel(name, version, mode);
      requireNonNull(policy, "policy");
      rules.add(new Lookups.CodeRule(label, call -> policy.allows(new Call(call))));
      return this;
    }

    /** Adds a sink, which gets every event. Closing it is up to you. */
    @CanIgnoreReturnValue
    public Builder audit(AuditSink sink) {
      sinks.add(requireNonNull(sink, "sink"));
      return this;
    }

    /** Sets what happens while a sink is failing. Default: {@link AuditFailure#STOP}. */
    @CanIgnoreReturnValue
    public Builder onAuditFailure(AuditFailure choice) {
      this.auditFailure = requireNonNull(choice, "choice");
      return this;
    }

    /**
     * Sets how many unauthenticated requests a minute get an audit event of their own. A request is
     * unauthenticated if it does not pass step 8, so anyone could have sent it. The rest are
     * counted, and the counts are logged once a minute. Default: 60.
     */
    @CanIgnoreReturnValue
    public Builder auditedStrangersPerMinute(int most) {
      if (most < 0) {
        throw new IllegalArgumentException(
            "the number of unauthenticated requests' events must not be negative");
      }
      this.unauthenticatedPerMinute = most;
      return this;
    }

    /**
     * Records each request, with its body, for a {@link Replay}. Closing the recording is up to
     * you.
     */
    @CanIgnoreReturnValue
    public Builder recording(Recording recording) {
      this.recording = requireNonNull(recording, "recording");
      return this;
    }

    /**
     * Returns the verifier, which fetches the trust's key sets from now until it is closed or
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
