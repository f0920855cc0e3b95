package dev.boundpermit.studiotests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.ColorScheme;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** What must hold on every page: axe finds nothing, and nothing overflows. */
final class PageChecks {
  private static final String AXE = resource("/axe.min.js");
  private static final String OVERFLOW = resource("overflow.js");
  private static final String VIOLATIONS =
      """
      async () => {
        const found = await axe.run({preload: false, resultTypes: ['violations'], rules: {'target-size': {enabled: true}}});
        return found.violations.map(rule => `${rule.id}: ${rule.nodes[0].html.slice(0, 200)} ${rule.nodes[0].failureSummary}`);
      }
      """;

  private PageChecks() {}

  static void check(Tab tab) {
    assertThat(faults(tab)).isEmpty();
  }

  static List<String> faults(Tab tab) {
    tab.page().evaluate(AXE + ";0");
    return found(tab, OVERFLOW, VIOLATIONS);
  }

  /** Leaves axe out, which is slow, for a page whose kind it has seen already. */
  static List<String> overflows(Tab tab) {
    return found(tab, OVERFLOW);
  }

  /** Looks at the page unfolded, dark on a phone and then light on a desktop. */
  private static List<String> found(Tab tab, String... scripts) {
    Page page = tab.page();
    String unfold = "open => document.querySelectorAll('details').forEach(one => one.open = open)";
    page.evaluate(unfold, true);
    List<String> faults = new ArrayList<>();
    for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
      int width = scheme == ColorScheme.DARK ? 375 : 1280;
      page.setViewportSize(width, 720);
      page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
      for (String script : scripts) {
        for (Object fault : (List<?>) page.evaluate(script)) {
          faults.add(tab.path() + " at " + width + " px, " + scheme.name() + ": " + fault);
        }
      }
    }
    page.evaluate(unfold, false);
    return faults;
  }

  static String resource(String name) {
    try (InputStream in = PageChecks.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
