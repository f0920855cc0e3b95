package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

@Tag("load")
@EnabledIfEnvironmentVariable(named = "JDK25", matches = ".+")
class VirtualThreadsTest {
  @Test
  void tenThousandVerifyAtOnceWithNoPinningAndNothingKeptPerThread(@TempDir Path folder)
      throws IOException {
    try (ChildProcess crowd =
        ChildProcess.start(
            folder,
            Path.of(System.getenv("JDK25"), "bin", "java"),
            "-Djdk.traceVirtualThreadLocals=true",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            VirtualThreadLoad.class.getName())) {
      // The JDK remembers the name of the algorithm that a thread last asked a provider for.
      assertThat(crowd.result().replace(", java.security.Provider", "").lines())
          .last()
          .isEqualTo(
              "{stored=10000}, pinned: [], thread locals: ["
                  + VirtualThreadLoad.class.getName()
                  + ']');
    }
  }
}
