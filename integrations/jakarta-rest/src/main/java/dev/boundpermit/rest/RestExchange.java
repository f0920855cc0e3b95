package dev.boundpermit.rest;

import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.Admission;
import dev.boundpermit.verifier.http.GateResponse;
import dev.boundpermit.verifier.http.IncomingBody;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.http.VerifiedCall;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.ext.ReaderInterceptorContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.lang.reflect.Method;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One request's way to its resource method.
 *
 * <p>A permit is checked before matching, since matching reads {@code Content-Type} and runs
 * sub-resource locators. Authentication filters usually run after matching, so a request with no
 * permit waits for them if its caller could be exempt.
 */
final class RestExchange {
  private final PermitGate gate;
  private final ContainerRequestContext request;
  private final IncomingRestRequest incoming;
  private volatile @Nullable IncomingBody body;
  private volatile @Nullable VerifiedCall call;
  private volatile @Nullable Responder responder;
  private volatile @Nullable Method method;
  private volatile boolean isChecked;
  private volatile boolean isMatched;
  private volatile boolean isEntityRead;

  RestExchange(PermitGate gate, ContainerRequestContext request, IncomingRestRequest incoming) {
    this.gate = gate;
    this.request = request;
    this.incoming = incoming;
  }

  /** Returns what sends the response, unless the request passes unchecked. */
  Optional<Responder> responder() {
    return Optional.ofNullable(responder);
  }

  void keepBody() {
    if (incoming.hasPermit()
        && gate.needsPermit(incoming)
        && body().isCutShort()
        && !gate.isReportOnly()) {
      check();
    }
  }

  void beforeMatching() {
    if ((incoming.hasPermit() || !gate.hasExemption()) && !refuseIfRerouted()) {
      check();
    }
  }

  void beforeMethod(@Nullable Method matched) {
    isMatched = true;
    // A filter of the lowest priority may have run after the check. A report has seen enough.
    if ((isChecked && gate.isReportOnly()) || !refuseIfRerouted()) {
      method = matched;
      if (!isChecked) {
        check();
      }
    }
  }

  /** The runtime reads a method's entity parameter before it calls the method. */
  Object read(ReaderInterceptorContext context) throws IOException {
    Method chosen = method;
    boolean isForParameter =
        chosen != null
            && !isEntityRead
            && ResourceMethods.takesEntity(chosen, context.getGenericType());
    isEntityRead = chosen != null;
    try {
      return context.proceed();
    } catch (IOException | RuntimeException e) {
      if (isForParameter) {
        failedBeforeMethod(1);
      }
      throw e;
    }
  }

  void beforeResponseFilters(ContainerResponseContext response) {
    VerifiedCall verified = call;
    Method chosen = method;
    if (!isMatched) {
      failedBeforeMethod(0);
    } else if (verified != null
        && chosen != null
        && response.getStatus() == 503
        && ResourceMethods.isAsync(chosen)) {
      // This is the runtime's answer to a timeout, which a provider cannot see.
      verified.timedOut();
    }
    Optional.ofNullable(body).ifPresent(IncomingBody::close);
    responder().ifPresent(sender -> sender.beforeFilters(response));
  }

  /**
   * @param resources how many resources are matched if no sub-resource locator has run
   */
  private void failedBeforeMethod(int resources) {
    VerifiedCall verified = call;
    if (verified != null && request.getUriInfo().getMatchedResources().size() <= resources) {
      verified.failedBeforeHandler();
    }
  }

  private boolean refuseIfRerouted() {
    Optional<GateResponse> refusal = gate.refuseIfRerouted(incoming, incoming.routed(call != null));
    if (refusal.isPresent() && call != null) {
      // The permit is used up, so this answer is stored as the application's would be.
      failedBeforeMethod(1);
      request.abortWith(Responder.toRest(refusal.get()));
    } else {
      refusal.ifPresent(response -> answer(response, false));
    }
    return refusal.isPresent();
  }

  private void check() {
    isChecked = true;
    if (!gate.needsPermit(incoming) || gate.admitsAsExempt(incoming)) {
      return;
    }
    Admission admission = gate.decide(incoming, body());
    if (admission instanceof VerifiedCall verified) {
      call = verified;
      responder = Responder.concluding(verified);
      request.setProperty(Verified.class.getName(), verified.verified());
      request.setEntityStream(verified.request().body());
      verified.request().replaceHeadersIn(request.getHeaders());
    } else if (admission instanceof Admission.Answered answered) {
      answer(answered.response(), answered.isEarly());
    }
  }

  private void answer(GateResponse response, boolean isEarly) {
    responder = Responder.answering(response, isEarly);
    request.abortWith(Responder.toRest(response));
  }

  /** Reads the body, once, and leaves it for whoever reads it next. */
  private IncomingBody body() {
    IncomingBody read = body;
    if (read == null) {
      read = gate.bodyOf(incoming);
      body = read;
      InputStream stream = request.getEntityStream();
      read.readFrom(stream);
      if (read.isTaken()) {
        request.setEntityStream(
            read.isCutShort() ? new SequenceInputStream(read.stream(), stream) : read.stream());
      }
    }
    return read;
  }
}
