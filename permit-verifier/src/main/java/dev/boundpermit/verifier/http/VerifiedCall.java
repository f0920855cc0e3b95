package dev.boundpermit.verifier.http;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.internal.http.RepeatedResponse;
import dev.boundpermit.verifier.store.Outcome;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A verified request's way through the application to its one conclusion. Run the application on
 * {@link #request}, hold its response back, and send what {@link #conclude} returns. If it is
 * closed with no conclusion, the effect is stored as unknown. Thread-safe.
 */
public final class VerifiedCall implements Admission {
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

  private static final Set<String> WITHHELD =
      Stream.of(ACTION_ID, OUTCOME, ConfirmationFormat.FIELD, "Content-Length", "Transfer-Encoding")
          .map(Text::lowerAscii)
          .collect(Collectors.toUnmodifiableSet());

  private record Judgement(Outcome outcome, String actionId) {}

  private final Verified verified;
  private final DigestedRequest request;
  private final OutcomeRules outcomes;
  private final GateReporter reporter;
  private final Runnable release;
  private final ResponseBuffer buffer;
  private final ReentrantLock concluding = new ReentrantLock();
  private volatile boolean isInDoubt;
  private volatile boolean failedBeforeHandler;
  private volatile boolean handlerMayHaveRun;
  private volatile @Nullable Judgement judgement;
  private @Nullable GateResponse concluded;

  VerifiedCall(
      Verified verified,
      DigestedRequest request,
      OutcomeRules outcomes,
      GateReporter reporter,
      Runnable release) {
    this.verified = verified;
    this.request = request;
    this.outcomes = outcomes;
    this.reporter = reporter;
    this.release = release;
    this.buffer = new ResponseBuffer(outcomes.storedBytes());
  }

  /**
   * Tells whether an application's response field is for the gate, or is one that the adapter
   * writes itself.
   */
  public static boolean isWithheld(String name) {
    return WITHHELD.contains(Text.lowerAscii(name));
  }

  /** Returns what was verified, for the application. */
  public Verified verified() {
    return verified;
  }

  /** Returns the request as the application must see it. */
  public DigestedRequest request() {
    return request;
  }

  /**
   * Returns where the application's body goes. A large one goes to a file, so a write may block.
   */
  public OutputStream responseBody() {
    return buffer;
  }

  /** Discards what has been written to {@link #responseBody}. */
  public void resetResponseBody() {
    buffer.clear();
  }

  /**
   * Says that the framework turned the request down before it entered a handler. A status from 400
   * to 499 then means that nothing was done. <b>Call it only when that is certain.</b>
   */
  public void failedBeforeHandler() {
    failedBeforeHandler = true;
  }

  /** Overrules any earlier or later {@link #failedBeforeHandler}, as after a forward. */
  public void handlerMayHaveRun() {
    handlerMayHaveRun = true;
  }

  /** Makes the effect unknown whatever the response says, since the work may still be running. */
  public void timedOut() {
    isInDoubt = true;
  }

  /**
   * Logs an exception that the application did not handle, and makes the effect unknown whatever
   * the response says.
   */
  public void threw(Throwable failure) {
    isInDoubt = true;
    GateReporter.LOG.log(
        System.Logger.Level.ERROR, "the application failed on " + verified.permit(), failure);
  }

  /**
   * Takes the outcome from this response, so that an error page which is rendered next cannot
   * change it.
   */
  public void fixOutcome(int status, Map<String, List<String>> headers) {
    judgement = judge(status, ignoringCase(headers));
  }

  /**
   * Stores and confirms the application's response, whose body is in {@link #responseBody}, and
   * returns what to send. It blocks. Once there is a conclusion, this and the like methods return
   * it.
   */
  public GateResponse conclude(int status, Map<String, List<String>> headers) {
    return once(() -> store(status, ignoringCase(headers), false));
  }

  /** Does the same for a response that is whole in memory. */
  public GateResponse conclude(Response response) {
    return once(() -> storeWhole(response));
  }

  /**
   * Does the same for a response whose body the server cannot hold back. Its effect is unknown
   * unless {@link #OUTCOME} says otherwise, and a repeat gets no body.
   */
  public GateResponse concludeBeforeBody(int status, Map<String, List<String>> headers) {
    Map<String, List<String>> fields = ignoringCase(headers);
    fields.putIfAbsent(OUTCOME, List.of(Outcome.EFFECT_UNKNOWN.code()));
    return once(() -> store(status, fields, true));
  }

  /** Does what {@link #threw} does, and concludes with a plain 500. */
  public GateResponse fail(Throwable failure) {
    threw(failure);
    return abandon(500);
  }

  /** Concludes that the effect is unknown, with a plain problem of this status. */
  @CanIgnoreReturnValue
  public GateResponse abandon(int status) {
    return once(
        () -> {
          buffer.seal();
          return GateResponse.of(
              report(new Judgement(Outcome.EFFECT_UNKNOWN, ""), GateResponse.errorPage(status)));
        });
  }

  @Override
  public void close() {
    try {
      abandon(500);
    } finally {
      buffer.clear();
      release.run();
    }
  }

  private GateResponse once(Supplier<GateResponse> conclusion) {
    concluding.lock();
    try {
      if (concluded == null) {
        concluded = conclusion.get();
      }
      return concluded;
    } finally {
      concluding.unlock();
    }
  }

  private GateResponse storeWhole(Response response) {
    buffer.clear();
    try {
      buffer.write(response.body());
    } catch (IOException e) {
      return fail(e);
    }
    return store(response.status(), ignoringCase(response.headers()), false);
  }

  /**
   * If the application gave a response to {@link Verified} itself, that is what a repeat gets, and
   * so the caller does too.
   */
  private GateResponse store(int status, Map<String, List<String>> fields, boolean bodyFollows) {
    Judgement fixed = judgement;
    Judgement result = fixed == null ? judge(status, fields) : fixed;
    fields.keySet().removeIf(VerifiedCall::isWithheld);
    byte[] start = buffer.seal();
    Response written = outcomes.toStore(status, fields, start);
    if (bodyFollows) {
      written = RepeatedResponse.withoutBody(written);
    }
    Response stored = report(result, written);
    if (!bodyFollows && !stored.withoutHeader(ConfirmationFormat.FIELD).equals(written)) {
      return GateResponse.of(stored);
    }
    Optional.ofNullable(stored.headers().get(ConfirmationFormat.FIELD))
        .ifPresent(token -> fields.put(ConfirmationFormat.FIELD, token));
    return new GateResponse(status, Collections.unmodifiableMap(fields), start, buffer);
  }

  private Judgement judge(int status, Map<String, List<String>> fields) {
    return new Judgement(
        isInDoubt
            ? Outcome.EFFECT_UNKNOWN
            : outcomes.of(
                status, fields, verified.typeSettings(), failedBeforeHandler && !handlerMayHaveRun),
        OutcomeRules.actionId(fields, verified.permit()));
  }

  private Response report(Judgement result, Response response) {
    Conclusion conclusion;
    try {
      conclusion =
          switch (result.outcome()) {
            case EFFECTED -> verified.effected(result.actionId(), response);
            case NOTHING_DONE -> verified.nothingDone(response);
            case EFFECT_UNKNOWN -> verified.effectUnknown(response);
          };
    } catch (IllegalStateException e) {
      conclusion = verified.conclusion().orElseThrow(() -> e);
    }
    reporter.conclusion(verified, conclusion);
    return conclusion.response();
  }

  private static Map<String, List<String>> ignoringCase(Map<String, List<String>> headers) {
    Map<String, List<String>> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.forEach(
        (name, lines) -> fields.computeIfAbsent(name, unused -> new ArrayList<>()).addAll(lines));
    return fields;
  }
}
