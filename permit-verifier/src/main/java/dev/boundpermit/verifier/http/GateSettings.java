package dev.boundpermit.verifier.http;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.internal.http.OpenRoute;
import dev.boundpermit.verifier.internal.http.PermitScope;
import dev.boundpermit.verifier.internal.http.ProtectedPaths;
import java.net.URI;
import java.security.Principal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The settings that every adapter has. A wrong one is an {@code IllegalArgumentException}. Paths
 * are written as callers write them, as the trust's routes are: with the context path, and with the
 * public origin's prefix. Not thread-safe.
 *
 * @param <S> the builder that has these settings
 */
public abstract class GateSettings<S extends GateSettings<S>> {
  private final PermitVerifier verifier;
  private final List<String> prefixes = new ArrayList<>();
  private final List<OpenRoute> open = new ArrayList<>();
  private final List<GateListener> listeners = new ArrayList<>();
  private final Set<String> repeatedFields = new LinkedHashSet<>(OutcomeRules.ALWAYS_REPEATED);
  private PublicOrigin origin = PublicOrigin.AS_RECEIVED;
  private @Nullable Predicate<? super Principal> exempt;
  private Set<Integer> effected = Set.of();
  private Set<Integer> nothingDone = Set.of();
  private Duration bodyTimeout = Duration.ofSeconds(10);
  private int bodyThreads = 100;
  private boolean reportOnly;

  /** Starts the settings of a gate around a verifier. */
  protected GateSettings(PermitVerifier verifier) {
    this.verifier = requireNonNull(verifier, "verifier");
  }

  /** Returns this builder. */
  protected abstract S self();

  /**
   * Demands a permit only for these paths and the paths below them. Other spellings that a router
   * might accept for them, such as another letter case, need a permit too. Default: every path
   * needs one.
   */
  @CanIgnoreReturnValue
  public final S protect(String... paths) {
    Arrays.stream(paths).map(ProtectedPaths::prefix).forEach(prefixes::add);
    return self();
  }

  /**
   * Adds routes that need no permit, in exactly this spelling, such as {@code GET /health} or
   * {@code /docs/**}. A {@code *} is one segment, and a last {@code **} any number.
   */
  @CanIgnoreReturnValue
  public final S open(String... routes) {
    Arrays.stream(routes).map(OpenRoute::parse).forEach(open::add);
    return self();
  }

  /**
   * Lets callers through with no permit if the server has authenticated them and this test holds.
   * One who sends a permit is checked all the same.
   */
  @CanIgnoreReturnValue
  public final S exempt(Predicate<? super Principal> exempt) {
    this.exempt = requireNonNull(exempt, "exempt");
    return self();
  }

  /**
   * Sets what callers address, such as {@code https://api.example/pay} behind a proxy that strips
   * {@code /pay}. Default: the request's own scheme and host. Forwarded fields are never read.
   */
  @CanIgnoreReturnValue
  public final S publicOrigin(URI origin) {
    this.origin = PublicOrigin.of(origin);
    return self();
  }

  /** Sets the statuses that mean that the action was carried out. Default: every 2xx but 202. */
  @CanIgnoreReturnValue
  public final S effectedStatuses(Collection<Integer> statuses) {
    effected = OutcomeRules.statuses(statuses);
    return self();
  }

  /**
   * Sets the statuses that the application sends only when it has done nothing at all. Default:
   * none.
   */
  @CanIgnoreReturnValue
  public final S nothingDoneStatuses(Collection<Integer> statuses) {
    nothingDone = OutcomeRules.statuses(statuses);
    return self();
  }

  /**
   * Adds response fields that a repeat gets, beside the standard ones that describe the body or say
   * how it may be cached and shown.
   */
  @CanIgnoreReturnValue
  public final S repeatFields(String... names) {
    for (String name : names) {
      if (!name.matches(
          "(?i)(?!(set-cookie2?|content-length|transfer-encoding|connection)$)[\\w.-]+")) {
        throw new IllegalArgumentException("the field " + quote(name) + " cannot be repeated");
      }
      repeatedFields.add(name);
    }
    return self();
  }

  /** Sets how long a body may take to arrive, after which its sender gets 408. Default: 10 s. */
  @CanIgnoreReturnValue
  public final S bodyTimeout(Duration timeout) {
    if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofHours(1)) > 0) {
      throw new IllegalArgumentException(
          "the body's timeout must be from a millisecond to an hour");
    }
    bodyTimeout = timeout;
    return self();
  }

  /**
   * Sets how many of the server's threads may wait for the bodies of requests whose permit and
   * signature are valid. One subject may have two fifths of them, and then gets 429. Half as many
   * again may wait for those whose signature is not known to be valid. Default: 100, which is half
   * of what Tomcat and Jetty have by default.
   */
  @CanIgnoreReturnValue
  public final S bodyThreads(int most) {
    if (most < 3) {
      throw new IllegalArgumentException("the number of threads for bodies must be at least 3");
    }
    bodyThreads = most;
    return self();
  }

  /**
   * With true, <b>nothing is protected</b>: verdicts are only logged and told to listeners. No
   * request is blocked, no permit used up, and there is no {@code Verified}. The store is
   * {@linkplain PermitVerifier#markUnprotected marked as unprotected}. Default: false.
   */
  @CanIgnoreReturnValue
  public final S reportOnly(boolean reportOnly) {
    this.reportOnly = reportOnly;
    return self();
  }

  /** Adds a listener. What it throws is logged, and changes nothing. */
  @CanIgnoreReturnValue
  public final S listener(GateListener listener) {
    listeners.add(requireNonNull(listener, "listener"));
    return self();
  }

  /**
   * Returns a gate with these settings.
   *
   * @throws IllegalStateException if a route of the trust would need no permit, or a status has two
   *     meanings
   */
  protected final PermitGate buildGate() {
    PermitScope scope =
        new PermitScope(
            new ProtectedPaths(List.copyOf(prefixes), List.copyOf(open)), verifier::trust);
    OutcomeRules outcomes =
        new OutcomeRules(
            effected,
            nothingDone,
            Set.copyOf(repeatedFields),
            verifier.sizeLimits().storedResponseBytes());
    verifier.requireOfTrust(scope::requireProtected);
    GateReporter reporter = new GateReporter(List.copyOf(listeners), reportOnly, origin);
    if (reportOnly) {
      verifier.markUnprotected();
    }
    reporter.announce();
    return new PermitGate(
        new BodyRules(
            verifier, scope, origin, reporter, bodyTimeout, new SenderShares(bodyThreads)),
        exempt,
        outcomes);
  }
}
