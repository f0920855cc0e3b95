package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.Child;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

@Tag("load")
@EnabledIfEnvironmentVariable(named = "JDK25", matches = ".+")
class VirtualThreadsTest {
  /** With the trace on, the JVM prints a stack whenever a virtual thread sets a thread local. */
  @Test
  void tenThousandVerifyAtOnceWithNoPinningAndNothingKeptPerThread(@TempDir Path folder)
      throws IOException {
    try (Child crowd =
        Child.start(
            folder,
            Path.of(System.getenv("JDK25"), "bin", "java"),
            "-Djdk.traceVirtualThreadLocals=true",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            Crowd.class.getName())) {
      List<String> lines = crowd.result().lines().toList();
      assertThat(lines).last().isEqualTo("{stored=10000}, pinned: []");
      // The JDK remembers the name of the algorithm that a thread last asked a provider for.
      assertThat(
              IntStream.range(1, lines.size())
                  .filter(
                      i ->
                          lines.get(i - 1).contains("ThreadLocal")
                              && !lines.get(i).contains("ThreadLocal"))
                  .mapToObj(lines::get)
                  .distinct())
          .allMatch(setter -> setter.contains("java.security.Provider.getService"));
    }
  }
}
