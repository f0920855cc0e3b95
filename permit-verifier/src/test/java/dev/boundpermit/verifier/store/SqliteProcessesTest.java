package dev.boundpermit.verifier.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real processes on one file. */
@Tag("slow")
@Timeout(180)
class SqliteProcessesTest {
  private final List<Process> started = new ArrayList<>();

  @TempDir Path folder;

  /** Reserves ids from 0 up, once its input ends, and prints each that it was granted. */
  static final class Node {
    private Node() {}

    public static void main(String[] args) throws IOException {
      System.out.println("ready");
      System.in.readAllBytes();
      try (JdbcConsumeStore store =
          JdbcConsumeStore.builder().timeout(Duration.ofMinutes(1)).sqlite(Path.of(args[0]))) {
        for (int id = 0; id < Integer.parseInt(args[1]); id++) {
          if (store.reserve(TestReservations.of(id)).equals(TestReservations.GRANTED)) {
            System.out.println(id);
          }
        }
      }
    }
  }

  @AfterEach
  void stopThem() {
    started.forEach(Process::destroyForcibly);
  }

  @Test
  void processesThatCreateAndShareAFileGrantEachIdOnce() throws Exception {
    List<Process> nodes = List.of(start(400), start(400), start(400));
    for (Process node : nodes) {
      node.getOutputStream().close();
    }
    List<Integer> granted = new ArrayList<>();
    for (Process node : nodes) {
      node.inputReader().lines().map(Integer::valueOf).forEach(granted::add);
      assertThat(node.waitFor()).isZero();
    }
    assertThat(granted)
        .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 400).boxed().toList());
  }

  @Test
  void whatAKilledProcessWasGrantedStaysReserved() throws Exception {
    List<String> granted = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      Process node = start(Integer.MAX_VALUE);
      node.getOutputStream().close();
      for (int i = 0; i < 50; i++) {
        granted.add(node.inputReader().readLine());
      }
      node.destroyForcibly().waitFor();
    }
    assertThat(granted).doesNotContainNull().doesNotHaveDuplicates();
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(folder.resolve("permits.db"))) {
      assertThat(granted.stream().map(TestReservations::of).map(store::reserve))
          .containsOnly(TestReservations.OPEN);
    }
  }

  private Process start(int ids) throws IOException {
    Process node =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + Files.createTempDirectory(folder, "node"),
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Node.class.getName(),
                folder.resolve("permits.db").toString(),
                String.valueOf(ids))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    started.add(node);
    assertThat(node.inputReader().readLine()).isEqualTo("ready");
    return node;
  }
}
