package dev.boundpermit.server.body;

import dev.boundpermit.core.internal.body.BodyBuffer;
import dev.boundpermit.core.internal.body.FairShare;
import dev.boundpermit.verifier.internal.http.UnreadableRequest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Reads whole bodies, and holds no thread while it waits for them. A body must arrive before a
 * deadline, and its memory is counted as it arrives. Thread-safe.
 */
public final class BodyReader {
  /** Stands for all senders who are not known yet. No caller's name is empty. */
  private static final String ANONYMOUS = "";

  private final FairShare memory;
  private final int maxBytes;
  private final Duration timeout;

  /** Also the lock for {@link #isStopping}, and for each reading's buffer and fault. */
  private final Set<Reading> unfinished = new HashSet<>();

  private boolean isStopping;

  public BodyReader(FairShare memory, int maxBytes, Duration timeout) {
    if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofHours(1)) > 0) {
      throw new IllegalArgumentException(
          "the body's timeout must be from a millisecond to an hour");
    }
    this.memory = memory;
    this.maxBytes = maxBytes;
    this.timeout = timeout;
  }

  /**
   * Reads the body of an authenticated caller, and refuses it if that caller's share of the memory
   * is in use. Exactly one of the two consumers is called, on a thread that may block.
   */
  public void read(
      Request request,
      String caller,
      Consumer<ReceivedBody> received,
      Consumer<UnreadableRequest> refused) {
    if (request.getLength() > maxBytes) {
      refused.accept(UnreadableRequest.TOO_LARGE);
    } else {
      new Reading(request, caller, received, refused).run();
    }
  }

  /**
   * Reads a body that anyone may have sent. To refuse the newest when memory is short would let
   * senders who stall keep everyone else out. So it drops the unfinished body that has held the
   * most memory for the longest, which is seldom a small or a prompt one.
   */
  public void readAnonymous(
      Request request, Consumer<ReceivedBody> received, Consumer<UnreadableRequest> refused) {
    read(request, ANONYMOUS, received, refused);
  }

  /** Refuses every body that has not arrived, now and from now on. */
  public void stop() {
    synchronized (unfinished) {
      isStopping = true;
      List.copyOf(unfinished).forEach(reading -> reading.abort(UnreadableRequest.STOPPING));
    }
  }

  /**
   * One body. Its own monitor keeps a refusal from being sent during a read, and is taken before
   * the shared lock, never after it.
   */
  private final class Reading implements Runnable {
    private final Request request;
    private final boolean isAnonymous;
    private final Consumer<ReceivedBody> received;
    private final Consumer<UnreadableRequest> refused;
    private final FairShare.Claim claim;
    private final BodyBuffer buffer = new BodyBuffer();
    private final long startNanos = System.nanoTime();
    private final long headBytes;
    private @Nullable UnreadableRequest fault;
    private Scheduler.@Nullable Task deadline;
    private boolean isAnswered;

    Reading(
        Request request,
        String caller,
        Consumer<ReceivedBody> received,
        Consumer<UnreadableRequest> refused) {
      this.request = request;
      this.isAnonymous = caller.equals(ANONYMOUS);
      this.received = received;
      this.refused = refused;
      claim = memory.claim(caller);
      headBytes = RequestHeads.cost(request);
    }

    /** Runs at the start, whenever more has arrived, and after an abort. */
    @Override
    public void run() {
      UnreadableRequest outcome;
      synchronized (this) {
        if (isAnswered || !readAvailable()) {
          return;
        }
        isAnswered = true;
        if (deadline != null) {
          deadline.cancel();
        }
        synchronized (unfinished) {
          unfinished.remove(this);
          outcome = fault;
        }
      }
      if (outcome == null) {
        received.accept(new ReceivedBody(buffer, claim));
      } else {
        refused.accept(outcome);
      }
    }

    /** Returns true if the body is whole or refused, and false if it has asked for more. */
    private boolean readAvailable() {
      while (!hasFailed()) {
        Content.Chunk chunk = request.read();
        if (chunk == null) {
          return !awaitMore();
        } else if (Content.Chunk.isFailure(chunk, true)) {
          fail(UnreadableRequest.BROKEN);
        } else if (!Content.Chunk.isFailure(chunk)) {
          // A failure that is not the last is the idle timeout, for which the deadline stands in.
          keep(chunk.getByteBuffer());
          chunk.release();
          if (chunk.isLast()) {
            return true;
          }
        }
      }
      return true;
    }

    private boolean awaitMore() {
      synchronized (unfinished) {
        if (isStopping) {
          fail(UnreadableRequest.STOPPING);
        }
        keep(ByteBuffer.allocate(0));
        if (fault != null) {
          return false;
        }
        unfinished.add(this);
      }
      if (deadline == null) {
        deadline =
            request
                .getComponents()
                .getScheduler()
                .schedule(() -> abort(UnreadableRequest.TOO_SLOW), timeout);
      }
      // Jetty may call back before this returns, and what follows must not run under the monitor.
      request.demand(
          () -> {
            if (Thread.holdsLock(this)) {
              request.getContext().execute(this);
            } else {
              run();
            }
          });
      return true;
    }

    private void keep(ByteBuffer bytes) {
      synchronized (unfinished) {
        if (bytes.remaining() > maxBytes - buffer.size()) {
          fail(UnreadableRequest.TOO_LARGE);
        } else if (fault == null) {
          buffer.add(bytes);
        }
        while (fault == null) {
          FairShare.Shortage shortage = claim.resize(headBytes + buffer.capacity());
          if (shortage == null) {
            return;
          } else if (isAnonymous && shortage != FairShare.Shortage.TOO_LARGE) {
            costliest()
                .ifPresentOrElse(
                    reading -> reading.abort(UnreadableRequest.BUSY),
                    () -> fail(UnreadableRequest.BUSY));
          } else {
            fail(UnreadableRequest.of(shortage));
          }
        }
      }
    }

    private Optional<Reading> costliest() {
      long now = System.nanoTime();
      return unfinished.stream()
          .filter(reading -> reading.isAnonymous)
          .max(
              Comparator.comparingDouble(
                  reading ->
                      (double) (reading.headBytes + reading.buffer.capacity())
                          * (now - reading.startNanos)));
    }

    /** Gives the memory back at once, and has another thread send the refusal. */
    private void abort(UnreadableRequest why) {
      synchronized (unfinished) {
        // A body that has just been handed on is no longer ours to drop.
        if (unfinished.contains(this)) {
          fail(why);
          request.getComponents().getExecutor().execute(this);
        }
      }
    }

    private void fail(UnreadableRequest why) {
      synchronized (unfinished) {
        fault = fault == null ? why : fault;
        unfinished.remove(this);
        buffer.clear();
        claim.close();
      }
    }

    private boolean hasFailed() {
      synchronized (unfinished) {
        return fault != null;
      }
    }
  }
}
