package dev.boundpermit.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example alerts, run by Prometheus's own tool. */
class AlertRulesTest {
  static final Path FOLDER = Page.ROOT.resolve("examples/prometheus");

  @Test
  @NeedsServers
  void eachAlertFiresOnItsCauseAndNotBefore(@TempDir Path folder) throws IOException {
    assertThat(
            ChildProcess.start(folder, "promtool", "check", "rules", FOLDER.resolve("alerts.yaml"))
                .result())
        .contains("SUCCESS");
    assertThat(
            ChildProcess.start(
                    folder, "promtool", "test", "rules", FOLDER.resolve("alerts.test.yaml"))
                .result())
        .contains("SUCCESS");
  }

  @Test
  void eachAlertIsTestedAndExplained() throws IOException {
    List<String> alerts =
        Pattern.compile("alert: (\\w+)")
            .matcher(Files.readString(FOLDER.resolve("alerts.yaml")))
            .results()
            .map(alert -> alert.group(1))
            .toList();
    assertThat(FOLDER.resolve("alerts.test.yaml")).content().contains(alerts);
    assertThat(Page.read("docs/operations.md").text()).contains(alerts);
  }
}
