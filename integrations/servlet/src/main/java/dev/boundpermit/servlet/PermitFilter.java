package dev.boundpermit.servlet;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.GateSettings;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.http.VerifiedCall;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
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
  public static final String ACTION_ID = VerifiedCall.ACTION_ID;

  /**
   * The response field in which the application overrules its status: {@code effected}, {@code
   * nothing-done} or {@code effect-unknown}. It is not sent on.
   */
  public static final String OUTCOME = VerifiedCall.OUTCOME;

  private final PermitGate gate;
  private final RequestAdmission admission;

  private PermitFilter(PermitGate gate, @Nullable String errorPath) {
    this.gate = gate;
    this.admission = new RequestAdmission(gate, errorPath);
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
   * Returns the gate on which this filter stands, which can say whether a request needs a permit.
   */
  public PermitGate gate() {
    return gate;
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
   * Collects a filter's settings: those of every adapter, and those that only a servlet container
   * has.
   */
  public static final class Builder extends GateSettings<Builder> {
    private @Nullable String errorPath;

    private Builder(PermitVerifier verifier) {
      super(verifier);
    }

    @Override
    protected Builder self() {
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
     * Adds a listener that also gets the servlet request. What it throws is logged, and changes
     * nothing.
     */
    @CanIgnoreReturnValue
    public Builder listener(PermitListener listener) {
      return listener(new ServletGateListener(requireNonNull(listener, "listener")));
    }

    /**
     * Returns the filter.
     *
     * @throws IllegalStateException if a route of the trust would need no permit, or a status has
     *     two meanings
     */
    public PermitFilter build() {
      return new PermitFilter(buildGate(), errorPath);
    }
  }
}
