package dev.boundpermit.server.log;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * What handlers know about one request. Thread-safe, since a request may pass between threads.
 *
 * <p>The route, the outcome and the reason become labels of metrics, so each must come from a fixed
 * set, and never from the caller. Nothing that is set here may be a secret.
 */
public final class RequestLogEntry {
  /** The response field that names the request's line in the log. */
  public static final String ID_FIELD = "Permit-Log-Id";

  private static final String ATTRIBUTE = RequestLogEntry.class.getName();

  private final String id = UUID.randomUUID().toString();
  private final Map<String, Object> details = new LinkedHashMap<>();
  private @Nullable String route;
  private @Nullable String caller;
  private @Nullable String outcome;
  private @Nullable String reason;
  private @Nullable String client;
  private Supplier<Optional<String>> effect = Optional::empty;
  private boolean aborted;

  private RequestLogEntry() {}

  /** Returns the request's entry, which the first call creates. */
  public static RequestLogEntry of(Request request) {
    if (request.getAttribute(ATTRIBUTE) instanceof RequestLogEntry entry) {
      return entry;
    }
    RequestLogEntry entry = new RequestLogEntry();
    request.setAttribute(ATTRIBUTE, entry);
    return entry;
  }

  public String id() {
    return id;
  }

  /** Sets the route's name or pattern, such as {@code /v1/approvals/{id}}. */
  @CanIgnoreReturnValue
  public synchronized RequestLogEntry route(String route) {
    this.route = route;
    return this;
  }

  /** Sets who sent the request, once that has been proved. */
  @CanIgnoreReturnValue
  public synchronized RequestLogEntry caller(String caller) {
    this.caller = Text.shorten(caller);
    return this;
  }

  /** Sets what became of the request. Default: what its status says. */
  @CanIgnoreReturnValue
  public synchronized RequestLogEntry outcome(String outcome) {
    this.outcome = outcome;
    return this;
  }

  /** Sets why. Default: the name of an error's status, if no outcome was set either. */
  @CanIgnoreReturnValue
  public synchronized RequestLogEntry reason(String reason) {
    this.reason = reason;
    return this;
  }

  /** Sets the client's address. Default: the other end of the connection. */
  @CanIgnoreReturnValue
  public synchronized RequestLogEntry client(String address) {
    this.client = Text.shorten(address);
    return this;
  }

  /** Sets how to learn, when the request ends, whether its action was carried out. */
  @CanIgnoreReturnValue
  public synchronized RequestLogEntry effect(Supplier<Optional<String>> effect) {
    this.effect = effect;
    return this;
  }

  /** Adds a member to the line. It is not a label, so it may be an id or the caller's text. */
  @CanIgnoreReturnValue
  public synchronized RequestLogEntry detail(String name, String value) {
    details.put(name, Text.shorten(value));
    return this;
  }

  /** Adds a number to the line. */
  @CanIgnoreReturnValue
  public synchronized RequestLogEntry detail(String name, long value) {
    details.put(name, value);
    return this;
  }

  /** Notes that the request or its response was cut short. */
  synchronized void abort() {
    aborted = true;
  }

  synchronized FinishedRequest finish(Request request, int status) {
    String finalOutcome = outcome;
    String finalReason = reason;
    if (finalOutcome == null) {
      finalOutcome =
          aborted ? "aborted" : status < 400 ? "ok" : status < 500 ? "rejected" : "failed";
      if (finalReason == null && status >= 400 && !aborted) {
        finalReason = Text.lowerAscii(statusName(status)).replace(' ', '-');
      }
    }
    String path = Objects.toString(request.getHttpURI().getPath(), "");
    // Jetty makes up this method and path for a request whose first line it cannot read.
    boolean isUnread = request.getMethod().equals("BAD") && path.equals("/badMessage");
    return new FinishedRequest(
        Instant.now(),
        id,
        client == null ? Request.getRemoteAddr(request) : client,
        isUnread ? null : Text.shorten(request.getMethod()),
        // A path's parameters are where some frameworks keep a session's id.
        isUnread
            ? null
            : Text.shorten(path.indexOf(';') < 0 ? path : path.replaceAll(";[^/]*", "")),
        route,
        status,
        caller,
        finalOutcome,
        finalReason,
        effect.get().orElse(null),
        aborted,
        Duration.ofNanos(System.nanoTime() - request.getBeginNanoTime()),
        new LinkedHashMap<>(details));
  }

  private static String statusName(int status) {
    return HttpStatus.getCode(status) == null ? "other" : HttpStatus.getMessage(status);
  }
}
