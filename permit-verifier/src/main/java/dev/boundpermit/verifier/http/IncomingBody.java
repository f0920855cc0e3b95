package dev.boundpermit.verifier.http;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.body.BodyBuffer;
import dev.boundpermit.core.internal.body.FairShare;
import dev.boundpermit.core.internal.body.ParsingCost;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.http.SenderShares.Sender;
import dev.boundpermit.verifier.internal.action.ContentFields;
import dev.boundpermit.verifier.internal.action.Multipart;
import dev.boundpermit.verifier.internal.http.UnreadableRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A request's body, read within the gate's limits of size and time, and within its sender's share
 * of the memory and of the threads. Close it when the request has ended, to give that memory back.
 *
 * <p>A small body that has already arrived is simply taken. Before the gate waits for any other on
 * a thread, or spends memory on it, it checks the request's head. That either refuses the request,
 * or says whose share it uses. So any method but the getters may block.
 *
 * <p>An adapter that may block calls {@link #readFrom}. Any other calls {@link #start}, then {@link
 * #add} for as long as they return true, and last {@link #end} or {@link #fail}. One thread at a
 * time may do so, and any thread may close it.
 */
public final class IncomingBody implements AutoCloseable {
  private static final int CHUNK = 4096;

  /**
   * Up to these amounts nothing is counted, since the server's threads or connections limit their
   * sum.
   */
  private static final int UNCOUNTED_BYTES = 16 * 1024;

  private static final int UNCOUNTED_COST = 128 * 1024;

  /** How often the adapter and the verifier copy a body as it was sent. */
  private static final int COPIES = 4;

  private final BodyRules rules;
  private final IncomingRequest request;
  private final BodyBuffer buffer = new BodyBuffer();
  private volatile @Nullable Sender sender;
  private volatile boolean isClosed;
  private byte[] bytes = new byte[0];
  private boolean isTaken;
  private boolean isEnded;
  private @Nullable UnreadableRequest fault;
  private @Nullable Verdict refusal;

  IncomingBody(BodyRules rules, IncomingRequest request) {
    this.rules = rules;
    this.request = request;
  }

  /**
   * Reads the body from a plain stream. A sender who falls silent is cut off only by the server.
   */
  public void readFrom(InputStream in) {
    readFrom((BodySource) new StreamSource(in, isChunked() ? -1 : request.declaredLength()));
  }

  /** Reads the body, or as much of it as is needed to refuse it. */
  public void readFrom(BodySource source) {
    if (!isWanted()) {
      return;
    }
    BodyDeadline deadline = new BodyDeadline(rules.timeout());
    try {
      try {
        readAll(source, deadline);
      } catch (IOException e) {
        fail(e);
      } finally {
        if (deadline.cancel()) {
          fault = UnreadableRequest.TOO_SLOW;
        }
        Sender known = sender;
        if (known != null) {
          known.thread().close();
        }
      }
      end();
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** Returns whether the body is wanted. If it is not, leave it unread. */
  public boolean start() {
    boolean hasBody = isChunked() || request.declaredLength() > 0;
    return isWanted() && (request.hasPermit() || !hasBody || checkHead());
  }

  /** Takes the next bytes, and returns whether any more are wanted. */
  public boolean add(ByteBuffer next) {
    if (isEnded) {
      return false;
    }
    isTaken = true;
    buffer.add(next);
    if (buffer.size() > rules.maxBytes()) {
      return stop(UnreadableRequest.TOO_LARGE);
    }
    return buffer.size() <= UNCOUNTED_BYTES || hold(Sender::memory, buffer.capacity());
  }

  /** Says that the body has ended. It does nothing if no more was wanted. */
  public void end() {
    if (isEnded) {
      return;
    }
    isTaken = true;
    if (fault == null && buffer.size() < request.declaredLength()) {
      drained();
    } else if (fault != null || countParsing()) {
      finish();
    }
  }

  /** Says that the body broke off, or with a {@link TimeoutException} that it came too slowly. */
  public void fail(Throwable cause) {
    if (!isEnded) {
      isTaken = true;
      stop(isTimeout(cause) ? UnreadableRequest.TOO_SLOW : UnreadableRequest.BROKEN);
    }
  }

  /** Tells whether later code must get the body from here, and not from the server. */
  public boolean isTaken() {
    return isTaken;
  }

  /**
   * Tells whether the reading stopped early, as for a body past the limit. The server has the rest.
   */
  public boolean isCutShort() {
    return fault != null;
  }

  /** Returns what was read. After a refusal, that is nothing. */
  public InputStream stream() {
    return new ByteArrayInputStream(bytes);
  }

  /** Returns how many bytes {@link #stream} has. */
  public int length() {
    return bytes.length;
  }

  @Override
  public void close() {
    isClosed = true;
    Sender known = sender;
    if (known != null) {
      known.memory().close();
    }
  }

  byte[] bytes() {
    return bytes;
  }

  @Nullable UnreadableRequest fault() {
    return fault;
  }

  /** Returns the verdict on the head alone, after which the body was not read. */
  @Nullable Verdict refusal() {
    return refusal;
  }

  /**
   * Report-only mode must not disturb an application that gets a multipart's parts from its server.
   */
  private boolean isWanted() {
    if (isReport() && !request.hasPermit()) {
      return stop(null);
    } else if (isReport() && Multipart.isMultipart(field("Content-Type"))) {
      return stop(UnreadableRequest.MULTIPART);
    } else if (request.hasPermit() && resemblesOpenRoute()) {
      return stop(UnreadableRequest.LIKE_AN_OPEN_ROUTE);
    } else if (request.declaredLength() > rules.maxBytes()) {
      return stop(UnreadableRequest.TOO_LARGE);
    }
    // Taking the stream would invite the body.
    return request.head().headers("Expect").isEmpty() || checkHead();
  }

  private boolean resemblesOpenRoute() {
    return request.paths().stream()
            .anyMatch(
                path ->
                    rules
                        .scope()
                        .resemblesOpenRoute(
                            request.head().method(), rules.origin().prefix() + path))
        && !PermitGate.isClose(request);
  }

  private void readAll(BodySource source, BodyDeadline deadline) throws IOException {
    InputStream in;
    try {
      in = source.open();
    } catch (IllegalStateException takenByOtherCode) {
      drained();
      return;
    }
    if (isChunked()
        && source.isFinished()
        && !field(Binding.CONTENT_DIGEST).contains(Digests.of())) {
      drained();
      return;
    }
    isTaken = true;
    byte[] chunk = new byte[CHUNK];
    while (deadline.isStarted() || prepareToRead(source, in, deadline)) {
      int count = in.read(chunk);
      if (count < 0 || !add(ByteBuffer.wrap(chunk, 0, count))) {
        return;
      } else if (deadline.hasPassed()) {
        stop(UnreadableRequest.TOO_SLOW);
        return;
      }
    }
  }

  /** Returns whether the next read may be made. */
  private boolean prepareToRead(BodySource source, InputStream in, BodyDeadline deadline)
      throws IOException {
    if (!mayBlock(source, in)) {
      return true;
    } else if (!checkHead()) {
      return false;
    } else if (!mayBlock(source, in)) {
      // The rest has often come while the head was checked.
      return true;
    } else if (!hold(Sender::thread, 1)) {
      return false;
    }
    deadline.start();
    if (!isReport()) {
      deadline.answerWhenDue(source);
    }
    return true;
  }

  /** Tomcat counts a chunk's framing as available. */
  private boolean mayBlock(BodySource source, InputStream in) throws IOException {
    if (source.isFinished()) {
      return false;
    }
    boolean isAtEnd = source.endsWithItsLength() && buffer.size() >= request.declaredLength();
    return isChunked() || !(isAtEnd || in.available() > 0);
  }

  /** Returns whether the sender may have the memory that parsing the body will take. */
  private boolean countParsing() {
    String type = Text.lowerAscii(field("Content-Type"));
    boolean isForm = type.contains("x-www-form-urlencoded");
    ParsingCost cost = isForm ? ParsingCost.ofForm() : ParsingCost.ofJson();
    int copies = COPIES;
    if (!request.head().headers("Content-Encoding").isEmpty()) {
      // Inflating is work too, which only a permit can ask for.
      if (!checkHead()) {
        return false;
      }
      ContentFields.scanDecoded(request.head(), buffer.toByteArray(), rules.maxBytes(), cost::add);
    } else if (isForm || type.isEmpty() || type.contains("json")) {
      buffer.pieces().forEach(cost::add);
    } else {
      // An upload's commas and brackets become no values. It is only split into its parts.
      copies *= 2;
    }
    long total = cost.bytes() + copies * buffer.capacity();
    return total <= UNCOUNTED_COST || hold(Sender::memory, total);
  }

  /**
   * Checks the head, once, and returns whether it passed. A report refuses nothing, so there all
   * senders count as one.
   */
  private boolean checkHead() {
    if (sender == null && isReport()) {
      sender = rules.shares().anyone();
    } else if (sender == null) {
      long start = System.nanoTime();
      Request head = rules.origin().request(request.head(), new byte[0]);
      PermitVerifier.HeadCheck check = rules.verifier().checkHead(head, request.principal());
      refusal = check.failure().orElse(null);
      if (refusal != null) {
        rules.reporter().verdict(request, head, refusal, start);
        // A filter that runs before the answer finds this body empty, and so cannot wait for it.
        isTaken = true;
        return stop(null);
      }
      sender = rules.shares().of(check);
    }
    return true;
  }

  private boolean hold(Function<Sender, FairShare.Claim> kind, long amount) {
    if (!checkHead()) {
      return false;
    }
    Sender known = requireNonNull(sender);
    FairShare.Shortage shortage = kind.apply(known).resize(amount);
    if (isClosed) {
      known.memory().close();
    }
    return shortage == null || stop(known.faultFor(shortage));
  }

  /** With no permit, step 1 refuses whatever the body was. */
  private void drained() {
    buffer.clear();
    isTaken = false;
    stop(request.hasPermit() ? UnreadableRequest.DRAINED : null);
  }

  /** Ends the reading before its time, and returns false. */
  @CanIgnoreReturnValue
  private boolean stop(@Nullable UnreadableRequest why) {
    fault = why;
    finish();
    return false;
  }

  private void finish() {
    isEnded = true;
    if ((fault == null && refusal == null) || isReport()) {
      bytes = buffer.toByteArray();
    }
    buffer.clear();
  }

  private boolean isReport() {
    return rules.reporter().reportOnly();
  }

  private boolean isChunked() {
    return !request.head().headers("Transfer-Encoding").isEmpty();
  }

  private String field(String name) {
    return Binding.field(request.head(), name);
  }

  private static boolean isTimeout(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof SocketTimeoutException
            || failure instanceof TimeoutException
            || isTimeout(failure.getCause()));
  }
}
