package dev.boundpermit.server.proxy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.client.AsyncRequestContent;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * A caller's body on its way to the service. If the service answers before the end, the rest is
 * read and thrown away for a while: many clients read no answer until they have sent everything,
 * and closing on unread bytes would reset the connection and lose the answer.
 */
final class Upload extends AsyncRequestContent {
  private static final Duration DISCARD_TIMEOUT = Duration.ofSeconds(30);

  private final Content.Source caller;
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private volatile @Nullable Throwable callerFailure;
  private volatile @Nullable Long deadline;
  private volatile boolean writing;

  Upload(Content.Source caller) {
    super((String) null);
    this.caller = caller;
  }

  @Override
  public long getLength() {
    return caller.getLength();
  }

  void start() {
    Content.copy(caller, this::pass, Callback.from(() -> ended.complete(null), this::callerFailed));
  }

  /** Completes when nothing more will be read from the caller. */
  CompletableFuture<@Nullable Void> ended() {
    return ended;
  }

  /** Returns why the caller's body did not arrive whole. */
  @Nullable Throwable callerFailure() {
    return callerFailure;
  }

  /** Returns whether all that has arrived has been sent, and there is more to come. */
  boolean awaitsCaller() {
    return !writing && !ended.isDone();
  }

  /** Reads no further than the next bytes. */
  void stop() {
    deadline = System.nanoTime();
  }

  private void pass(boolean last, ByteBuffer bytes, Callback next) {
    Long end = deadline;
    if (end != null && System.nanoTime() - end >= 0) {
      next.failed(new IOException("the rest of the body is not wanted"));
      return;
    }
    writing = true;
    write(
        last,
        bytes,
        Callback.from(
            () -> {
              writing = false;
              next.succeeded();
            },
            serviceHasAnswered -> {
              if (deadline == null) {
                deadline = System.nanoTime() + DISCARD_TIMEOUT.toNanos();
              }
              next.succeeded();
            }));
  }

  /** The request to the service fails too, so that a body that was cut short never looks whole. */
  private void callerFailed(Throwable failure) {
    callerFailure = failure;
    fail(failure);
    ended.complete(null);
  }
}
