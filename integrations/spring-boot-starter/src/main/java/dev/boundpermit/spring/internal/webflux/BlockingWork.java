package dev.boundpermit.spring.internal.webflux;

import dev.boundpermit.verifier.http.GateResponse;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * The threads on which the gate runs, since the store, the audit log and the signer block.
 *
 * <p>They are not Reactor's elastic ones, which an application can use up, and which are
 * interrupted when a caller hangs up. An interrupt closes any file that is being written. The
 * threads end when they are idle, so nothing shuts them down while a result still waits to be
 * stored.
 */
final class BlockingWork {
  private static final int THREADS = 100;

  private final Scheduler scheduler;

  BlockingWork() {
    CustomizableThreadFactory threads = new CustomizableThreadFactory("boundpermit-gate-");
    threads.setDaemon(true);
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            THREADS, THREADS, 10, TimeUnit.SECONDS, new LinkedTransferQueue<>(), threads);
    pool.allowCoreThreadTimeOut(true);
    scheduler = Schedulers.fromExecutor(pool);
  }

  /**
   * Gives the result on a thread that is not one of these, so that the application never takes one.
   */
  <T> Mono<T> call(Callable<T> work) {
    return Mono.fromCallable(work).subscribeOn(scheduler).publishOn(Schedulers.parallel());
  }

  Mono<Void> run(Runnable work) {
    return Mono.<Void>fromRunnable(work).subscribeOn(scheduler).publishOn(Schedulers.parallel());
  }

  /** Emits a copy of each buffer on one of these threads, and releases the buffer. */
  Flux<byte[]> bytesOf(Flux<? extends DataBuffer> buffers) {
    return buffers.map(BlockingWork::take).publishOn(scheduler, 4);
  }

  /** Reads a response's body, which may be in a file, on these threads. */
  Flux<DataBuffer> bodyOf(GateResponse response) {
    int chunk = (int) Math.max(1, Math.min(response.bodyLength(), 64 * 1024));
    return DataBufferUtils.readInputStream(
            response::openBody, DefaultDataBufferFactory.sharedInstance, chunk)
        .subscribeOn(scheduler);
  }

  private static byte[] take(DataBuffer buffer) {
    byte[] bytes = new byte[buffer.readableByteCount()];
    DataBufferUtils.release(buffer.read(bytes));
    return bytes;
  }
}
