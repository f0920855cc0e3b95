package dev.boundpermit.decider.internal.anchor;

import dev.boundpermit.core.internal.io.DaemonThreads;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Signs an anchor every few seconds while rows are added, and once more at the end. */
public final class AnchorSchedule {
  private static final long INTERVAL_SECONDS = 5;

  private final AnchorSigner signer;
  private final Consumer<String> warnings;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("anchor"));
  private final AtomicReference<String> lastWarning = new AtomicReference<>("");

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  public AnchorSchedule(AnchorSigner signer, Consumer<String> warnings) {
    this.signer = signer;
    this.warnings = warnings;
    timer.scheduleWithFixedDelay(() -> sign(Long.MAX_VALUE), 0, INTERVAL_SECONDS, TimeUnit.SECONDS);
  }

  /** Signs now, unless so many rows are new that a caller should not wait for it. */
  public void signNow() {
    sign(TreeGrowth.ROWS_PER_WRITE);
  }

  public void stop() {
    timer.shutdown();
    // A database that is down must not hold up the end of the program.
    FutureTask<Boolean> last = new FutureTask<>(this::signNow, true);
    DaemonThreads.start("anchor", last);
    try {
      last.get(2, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      warnings.accept("the last rows were not anchored; the next start will anchor them");
    }
  }

  /** Warns once for each cause, since it would otherwise come every few seconds. */
  private void sign(long mostNewRows) {
    try {
      signer.signIfDue(mostNewRows);
      lastWarning.set("");
    } catch (RuntimeException e) {
      String warning = "no anchor was signed: " + e.getMessage();
      if (!timer.isShutdown() && !warning.equals(lastWarning.getAndSet(warning))) {
        warnings.accept(warning);
      }
    }
  }
}
