package dev.boundpermit.servlet;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.internal.http.OpenRoute;
import dev.boundpermit.verifier.internal.http.PermitScope;
import dev.boundpermit.verifier.internal.http.ProtectedPaths;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.security.Principal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lets a request reach the application only with a permit, and only once. It stores the
 * application's response, answers repeats from the store, and adds the confirmation. Thread-safe.
 *
 * <p>Map it to {@code /*} for every dispatcher type, with async support, after authentication.
 */
public final class PermitFilter implements Filter {
  /**
   * The response field in which the application names its effect. It is not sent on. Default: the
   * permit's id.
   */
  public static final String ACTION_ID = "AADP-Action-Id";

  /**
   * The response field in which the application overrules its status: {@code effected}, {@code
   * nothing-done} or {@code effect-unknown}. It is not sent on.
   */
  public static final String OUTCOME = "AADP-Outcome";

  private final RequestAdmission admission;

  private PermitFilter(RequestAdmission admission) {
    this.admission = admission;
  }

  /** Starts a filter around a verifier. */
  public static Builder builder(PermitVerifier verifier) {
    return new Builder(verifier);
  }

  /**
   * Returns what was verified; empty for a request that needed no permit, whose caller was exempt,
   * or that was only reported on.
   */
  public static Optional<Verified> verified(ServletRequest request) {
    return request.getAttribute(Verified.class.getName()) instanceof Verified verified
        ? Optional.of(verified)
        : Optional.empty();
  }

  /**
   * Returns a second filter, to be mapped ahead of any that reads bodies or form parameters. It
   * keeps the body's bytes for this one, and lets nothing through by itself.
   */
  public Filter bodyKeeper() {
    return (request, response, chain) ->
        admission.keepBody((HttpServletRequest) request, (HttpServletResponse) response, chain);
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    admission.handle((HttpServletRequest) request, (HttpServletResponse) response, chain);
  }

  /**
   * Collects a filter's settings. A wrong one is an {@code IllegalArgumentException}. Paths are
   * written as callers write them, as the trust's routes are: with the context path, and with the
   * public origin's prefix.
   */
  public static final class Builder {
    private final PermitVerifier verifier;
    private final List<String> prefixes = new ArrayList<>();
    private final List<OpenRoute> open = new ArrayList<>();
    private final List<PermitListener> listeners = new ArrayList<>();
    private final Set<String> repeatedFields = new LinkedHashSet<>(OutcomeRules.ALWAYS_REPEATED);
    private PublicOrigin origin = PublicOrigin.AS_RECEIVED;
    private Predicate<? super Principal> exempt = principal -> false;
    private Set<Integer> effected = Set.of();
    private Set<Integer> nothingDone = Set.of();
    private Duration bodyTimeout = Duration.ofSeconds(10);
    private int bodyThreads = 100;
    private @Nullable String errorPath;
    private boolean reportOnly;

    private Builder(PermitVerifier verifier) {
      this.verifier = requireNonNull(verifier, "verifier");
    }

    /**
     * Demands a permit only for these paths and the paths below them. Other spellings that a router
     * might accept for them, such as another letter case, need a permit too. Default: every path
     * needs one.
     */
    @CanIgnoreReturnValue
    public Builder protect(String... paths) {
      Arrays.stream(paths).map(ProtectedPaths::prefix).forEach(prefixes::add);
      return this;
    }

    /**
     * Adds routes that need no permit, in exactly this spelling, such as {@code GET /health} or
     * {@code /docs/**}. A {@code *} is one segment, and a last {@code **} any number.
     */
    @CanIgnoreReturnValue
    public Builder open(String... routes) {
      Arrays.stream(routes).map(OpenRoute::parse).forEach(open::add);
      return this;
    }

    /**
     * Lets callers through with no permit if the server has authenticated them and this test holds.
     * One who sends a permit is checked all the same.
     */
    @CanIgnoreReturnValue
    public Builder exempt(Predicate<? super Principal> exempt) {
      this.exempt = requireNonNull(exempt, "exempt");
      return this;
    }

    /**
     * Sets what callers address, such as {@code https://api.example/pay} behind a proxy that strips
     * {@code /pay}. Default: the request's own scheme and host. Forwarded fields are never read.
     */
    @CanIgnoreReturnValue
    public Builder publicOrigin(URI origin) {
      this.origin = PublicOrigin.of(origin);
      return this;
    }

    /** Sets the statuses that mean that the action was carried out. Default: every 2xx but 202. */
    @CanIgnoreReturnValue
    public Builder effectedStatuses(Collection<Integer> statuses) {
      effected = OutcomeRules.statuses(statuses);
      return this;
    }

    /**
     * Sets the statuses that the application sends only when it has done nothing at all. Default:
     * none.
     */
    @CanIgnoreReturnValue
    public Builder nothingDoneStatuses(Collection<Integer> statuses) {
      nothingDone = OutcomeRules.statuses(statuses);
      return this;
    }

    /**
     * Adds response fields that a repeat gets, beside the standard ones that describe the body or
     * say how it may be cached and shown.
     */
    @CanIgnoreReturnValue
    public Builder repeatFields(String... names) {
      for (String name : names) {
        if (!name.matches(
            "(?i)(?!(set-cookie2?|content-length|transfer-encoding|connection)$)[\\w.-]+")) {
          throw new IllegalArgumentException("the field " + quote(name) + " cannot be repeated");
        }
        repeatedFields.add(name);
      }
      return this;
    }

    /** Sets how long a body may take to arrive, after which its sender gets 408. Default: 10 s. */
    @CanIgnoreReturnValue
    public Builder bodyTimeout(Duration timeout) {
      if (timeout.compareTo(Duration.ofMillis(1)) < 0
          || timeout.compareTo(Duration.ofHours(1)) > 0) {
        throw new IllegalArgumentException(
            "the body's timeout must be from a millisecond to an hour");
      }
      bodyTimeout = timeout;
      return this;
    }

    /**
     * Sets how many of the container's threads may wait for the bodies of requests whose permit and
     * signature are valid. One subject may have two fifths of them, and then gets 429. Half as many
     * again may wait for those whose signature is not known to be valid. Default: 100, which is
     * half of what Tomcat and Jetty have by default.
     */
    @CanIgnoreReturnValue
    public Builder bodyThreads(int most) {
      if (most < 3) {
        throw new IllegalArgumentException("the number of threads for bodies must be at least 3");
      }
      bodyThreads = most;
      return this;
    }

    /**
     * Sets the path, within the application, that renders an exception or a {@code sendError} of a
     * verified request. The container's error pages come too late to be stored. Default: a plain
     * problem in JSON.
     */
    @CanIgnoreReturnValue
    public Builder errorPath(String path) {
      if (!path.startsWith("/")) {
        throw new IllegalArgumentException("the error path must start with /");
      }
      errorPath = path;
      return this;
    }

    /**
     * With true, <b>nothing is protected</b>: verdicts are only logged and told to listeners. No
     * request is blocked, no permit used up, and there is no {@code Verified}. Default: false.
     */
    @CanIgnoreReturnValue
    public Builder reportOnly(boolean reportOnly) {
      this.reportOnly = reportOnly;
      return this;
    }

    /** Adds a listener. What it throws is logged, and changes nothing. */
    @CanIgnoreReturnValue
    public Builder listener(PermitListener listener) {
      listeners.add(requireNonNull(listener, "listener"));
      return this;
    }

    /**
     * Returns the filter.
     *
     * @throws IllegalStateException if a route of the trust would need no permit, or a status has
     *     two meanings
     */
    public PermitFilter build() {
      PermitScope scope =
          new PermitScope(
              new ProtectedPaths(List.copyOf(prefixes), List.copyOf(open)), verifier::trust);

      OutcomeRules outcomes =
          new OutcomeRules(
              effected,
              nothingDone,
              Set.copyOf(repeatedFields),
              errorPath,
              verifier.sizeLimits().storedResponseBytes());
      verifier.requireOfTrust(scope::requireProtected);
      FilterReporter reporter = new FilterReporter(List.copyOf(listeners), reportOnly);
      return new PermitFilter(
          new RequestAdmission(
              verifier,
              scope,
              origin,
              exempt,
              new BodyReader(verifier, origin, reporter, bodyTimeout, bodyThreads),
              outcomes,
              reporter));
    }
  }
}
