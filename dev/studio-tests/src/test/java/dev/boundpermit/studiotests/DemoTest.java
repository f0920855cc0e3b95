package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.ChildProcess;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The living example that {@code permit demo --studio} serves. */
@NeedsChromium
class DemoTest {
  @RegisterExtension final Chromium chromium = new Chromium();

  @Test
  void eachPrintedKeySignsInAndAnAgentUsesWhatAVisitorGrants(@TempDir Path folder)
      throws Exception {
    try (ChildProcess demo =
        ChildProcess.java(
            folder, "-Djava.io.tmpdir=" + folder, "dev.boundpermit.cli.Main", "demo", "--studio")) {
      String printed = demo.awaitOutput("Ctrl-C").output();
      String url = printed.replaceFirst("(?s).*listening on (\\S+).*", "$1");
      Map<String, String> keys =
          Pattern.compile("(\\w+) +(bpk_\\S+)")
              .matcher(printed)
              .results()
              .collect(Collectors.toMap(line -> line.group(1), line -> line.group(2)));
      assertThat(keys).containsOnlyKeys("admin", "approve", "audit");

      Tab tab = chromium.tab(url).signIn(keys.get("audit")).follow("Overview");
      tab.shows("Spending in EUR", "Spending in USD", "EUR held", "invoice-bot");
      assertThat(PageChecks.overflows(tab)).isEmpty();

      tab.press("Sign out").signIn(keys.get("approve")).shows("Permitted before");
      tab.page().locator("li:has-text('420.90 USD') a").click();
      String proposal = tab.shows("Your answer").path();
      tab.press("Grant").shows("Granted and used");

      tab.press("Sign out").signIn(keys.get("admin")).open(proposal).follow("decision");
      tab.shows("Permitted").showsIn(".story", "controller", "confirm");
      chromium.closeTabs();
    }
  }
}
