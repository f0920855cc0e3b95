package dev.boundpermit.server.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LogWriterTest {
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private final List<String> failures = new CopyOnWriteArrayList<>();
  private volatile CompletableFuture<Boolean> readerIsBack =
      CompletableFuture.completedFuture(true);
  private volatile int room = Integer.MAX_VALUE;

  private final LogWriter log =
      LogWriter.to(
          new OutputStream() {
            @Override
            public void write(int next) throws IOException {
              write(new byte[] {(byte) next}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
              readerIsBack.join();
              int fits = Math.min(length, room - written.size());
              written.write(bytes, offset, fits);
              if (fits < length) {
                throw new IOException("No space left on device");
              }
            }
          },
          lost -> "lost " + lost,
          failures::add);

  @AfterEach
  void close() {
    log.close();
  }

  @Test
  void aBlockedOutputHoldsUpNobodyAndEveryLineIsWrittenOrCounted() {
    readerIsBack = new CompletableFuture<>();
    int fit = 64;
    String line = "x".repeat(LogWriter.BUFFER_BYTES / fit - 1);
    for (int i = 0; i < fit + 10; i++) {
      log.line(line);
    }
    assertThat(log.lostLines()).isEqualTo(10);
    assertThat(log.failure()).contains("its reader does not keep up");
    assertThat(failures).hasSize(1);

    readerIsBack.complete(true);
    log.flush();
    assertThat(written.toString(UTF_8).lines().map(text -> text.equals(line) ? "line" : text))
        .hasSize(fit + 1)
        .containsOnly("line", "lost 10");
    assertThat(log.failure()).isEmpty();
  }

  @Test
  void afterAFullDiskTheNextLineStandsAlone() {
    room = 6;
    List.of("one", "two", "three").forEach(log::line);
    log.flush();
    assertThat(log.failure()).contains("No space left on device");

    room = Integer.MAX_VALUE;
    log.line("four");
    log.flush();
    assertThat(written.toString(UTF_8)).isEqualTo("one\ntw\nfour\nlost 2\n");
    assertThat(log.failure()).isEmpty();
  }

  @Test
  void aStreamIsPassedOnInWholeLines() {
    PrintStream stream = new PrintStream(new LineSplitter(log::line), true, UTF_8);
    stream.print("caf");
    stream.print("é\nand\nunfinished");
    log.flush();
    assertThat(written.toString(UTF_8)).isEqualTo("café\nand\n");
  }
}
