package dev.boundpermit.servlet;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.body.BodyBuffer;
import dev.boundpermit.core.internal.body.FairShare;
import dev.boundpermit.core.internal.body.ParsingCost;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.servlet.SenderShares.Sender;
import dev.boundpermit.servlet.internal.UnreadableRequest;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.internal.action.ContentFields;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads bodies within limits of size and time, and within their senders' {@link SenderShares}.
 *
 * <p>A small body that has already arrived is simply taken. Before it waits for any other, or
 * spends memory on it, the reader has the request's head checked. That either refuses the request,
 * or says whose share it uses.
 *
 * <p>It waits on the container's thread. The only way back into a filter chain from a {@code
 * ReadListener} is an async dispatch, which skips filters that run once for a request. A sender
 * could then avoid authentication by being slow.
 */
final class BodyReader {
  private static final int CHUNK = 4096;

  /** Up to these amounts nothing is counted, since the container's threads limit their sum. */
  private static final int UNCOUNTED_BYTES = 16 * 1024;

  private static final int UNCOUNTED_COST = 128 * 1024;

  /** How often the filter and the verifier copy a body as it was sent. */
  private static final int COPIES = 4;

  private final PermitVerifier verifier;
  private final PublicOrigin origin;
  private final FilterReporter reporter;
  private final int maxBytes;
  private final Duration timeout;
  private final SenderShares shares;

  BodyReader(
      PermitVerifier verifier,
      PublicOrigin origin,
      FilterReporter reporter,
      Duration timeout,
      int threads) {
    this.verifier = verifier;
    this.origin = origin;
    this.reporter = reporter;
    this.maxBytes = verifier.sizeLimits().bodyBytes();
    this.timeout = timeout;
    this.shares = new SenderShares(threads);
  }

  RequestBody read(HttpServletRequest request, HttpServletResponse response) {
    return request.getContentLengthLong() > maxBytes
        ? RequestBody.unread(UnreadableRequest.TOO_LARGE)
        : new Reading(request, response).body();
  }

  private static boolean isTimeout(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof SocketTimeoutException
            || failure instanceof TimeoutException
            || isTimeout(failure.getCause()));
  }

  /** Ends a reading before its time. */
  private static final class Stopped extends Exception {
    private static final long serialVersionUID = 1L;

    Stopped() {
      super(null, null, false, false);
    }
  }

  private final class Reading {
    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final boolean isChunked;
    private final BodyBuffer buffer = new BodyBuffer();
    private final BodyDeadline deadline = new BodyDeadline(timeout);
    private @Nullable Sender sender;
    private boolean isWaiting;
    private @Nullable UnreadableRequest fault;
    private @Nullable Verdict refusal;

    Reading(HttpServletRequest request, HttpServletResponse response) {
      this.request = request;
      this.response = response;
      isChunked = request.getHeader("Transfer-Encoding") != null;
    }

    RequestBody body() {
      boolean isHandedOn = false;
      try {
        readAndCount();
        RequestBody body =
            refusal != null
                ? RequestBody.refused(refusal)
                : new RequestBody(
                    fault == null || reporter.reportOnly() ? buffer.toByteArray() : new byte[0],
                    fault,
                    null,
                    fault != UnreadableRequest.DRAINED,
                    this::releaseMemory);
        isHandedOn = refusal == null;
        return body;
      } finally {
        buffer.clear();
        if (!isHandedOn) {
          releaseMemory();
        }
      }
    }

    private void readAndCount() {
      try {
        try {
          readAll();
        } finally {
          endWait();
        }
        countParsing();
      } catch (Stopped e) {
        // The fault or the refusal is set.
      } catch (IOException e) {
        fault = isTimeout(e) ? UnreadableRequest.TOO_SLOW : UnreadableRequest.BROKEN;
      }
    }

    private void readAll() throws IOException, Stopped {
      if (request.getHeader("Expect") != null) {
        // Taking the stream would invite the body.
        var unused = sender();
      }
      ServletInputStream in = stream();
      byte[] chunk = new byte[CHUNK];
      while (true) {
        if (!isWaiting && mayBlock(in)) {
          prepareToWait(in);
        }
        int count = in.read(chunk);
        if (count < 0) {
          break;
        }
        buffer.add(ByteBuffer.wrap(chunk, 0, count));
        if (buffer.size() > maxBytes) {
          throw stop(UnreadableRequest.TOO_LARGE);
        } else if (deadline.hasPassed()) {
          throw stop(UnreadableRequest.TOO_SLOW);
        } else if (buffer.size() > UNCOUNTED_BYTES) {
          hold(sender().memory(), buffer.capacity());
        }
      }
      if (buffer.size() < request.getContentLengthLong()) {
        throw stop(UnreadableRequest.DRAINED);
      }
    }

    private ServletInputStream stream() throws IOException, Stopped {
      try {
        ServletInputStream in = request.getInputStream();
        if (isChunked && in.isFinished() && !claimsEmpty()) {
          throw stop(UnreadableRequest.DRAINED);
        }
        return in;
      } catch (IllegalStateException readerWasTaken) {
        throw stop(UnreadableRequest.DRAINED);
      }
    }

    private boolean claimsEmpty() {
      return Objects.toString(request.getHeader(Binding.CONTENT_DIGEST)).contains(Digests.of());
    }

    /**
     * Tomcat counts a chunk's framing as available. In HTTP/2, a sender can hold back the end of a
     * body whose bytes have all come.
     */
    private boolean mayBlock(ServletInputStream in) throws IOException {
      if (in.isFinished()) {
        return false;
      }
      boolean isAtEnd =
          request.getProtocol().startsWith("HTTP/1")
              && buffer.size() >= request.getContentLengthLong();
      return isChunked || !(isAtEnd || in.available() > 0);
    }

    private void prepareToWait(ServletInputStream in) throws IOException, Stopped {
      Sender caller = sender();
      // The rest has often come while the head was checked.
      if (!mayBlock(in)) {
        return;
      }
      hold(caller.thread(), 1);
      isWaiting = true;
      deadline.start();
      if (!reporter.reportOnly()) {
        deadline.answerWhenDue(request, response);
      }
    }

    private void endWait() throws Stopped {
      boolean isAnswered = deadline.cancel();
      if (sender != null) {
        sender.thread().close();
      }
      if (isAnswered) {
        throw stop(UnreadableRequest.TOO_SLOW);
      }
    }

    private void countParsing() throws Stopped {
      HttpServletRequest raw = PublicOrigin.innermost(request);
      boolean isForm =
          Text.lowerAscii(Objects.toString(raw.getHeader("Content-Type")))
              .contains("x-www-form-urlencoded");
      ParsingCost cost = isForm ? ParsingCost.ofForm() : ParsingCost.ofJson();
      if (raw.getHeader("Content-Encoding") != null) {
        // Inflating is work too, which only a permit can ask for.
        var unused = sender();
        ContentFields.scanDecoded(head(), buffer.toByteArray(), maxBytes, cost::add);
      } else {
        buffer.pieces().forEach(cost::add);
      }
      long bytes = cost.bytes() + COPIES * buffer.capacity();
      if (bytes > UNCOUNTED_COST) {
        hold(sender().memory(), bytes);
      }
    }

    private void releaseMemory() {
      if (sender != null) {
        sender.memory().close();
      }
    }

    /** Checks the head, once. A report refuses nothing, so there all senders count as one. */
    private Sender sender() throws Stopped {
      if (sender == null && reporter.reportOnly()) {
        sender = shares.anyone();
      } else if (sender == null) {
        long start = System.nanoTime();
        Request head = head();
        PermitVerifier.HeadCheck check = verifier.checkHead(head, request.getUserPrincipal());
        refusal = check.failure().orElse(null);
        if (refusal != null) {
          reporter.verdict(request, head, refusal, origin, start);
          throw new Stopped();
        }
        sender = shares.of(check);
      }
      return sender;
    }

    private Request head() {
      return origin.request(request, new byte[0]);
    }

    private void hold(FairShare.Claim claim, long amount) throws Stopped {
      FairShare.Shortage shortage = claim.resize(amount);
      if (shortage != null) {
        throw stop(sender().faultFor(shortage));
      }
    }

    private Stopped stop(UnreadableRequest why) {
      fault = why;
      return new Stopped();
    }
  }
}
