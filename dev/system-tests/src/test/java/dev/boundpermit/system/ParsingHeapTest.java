package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the estimate of what a body costs to the heap that it really takes. */
@NeedsServers
@Tag("load")
class ParsingHeapTest {
  @Test
  void everyShapeOfBodyFitsInItsEstimate(@TempDir Path folder) throws Exception {
    try (ChildProcess process =
        ChildProcess.java(
            folder,
            "-Xmx48m",
            "-XX:-ExitOnOutOfMemoryError",
            // A small young generation, and no dead space, so that all that is free can be used.
            "-Xmn1m",
            "-XX:MarkSweepDeadRatio=0",
            ParsingHeap.class.getName())) {
      assertThat(process.result().lines())
          .containsAll(ParsingHeap.shapes().keySet().stream().map(name -> "fits: " + name).toList())
          .containsAll(ParsingHeap.forms().keySet().stream().map(name -> "fits: " + name).toList())
          .contains("counting bytes would not do");
    }
  }
}
