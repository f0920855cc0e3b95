package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives a test tabs in the one browser that all tests share. It fails a test in which a script
 * threw, the content security policy blocked something, or the Studio failed.
 */
final class Chromium implements BeforeEachCallback, AfterEachCallback {
  /** It is only there to end a test that has failed. */
  private static final int TIMEOUT_MILLIS = 30_000;

  private record Running(Playwright playwright, Browser browser) implements AutoCloseable {
    @Override
    public void close() {
      playwright.close();
    }
  }

  private final List<BrowserContext> profiles = new ArrayList<>();
  private final List<String> errors = new ArrayList<>();
  private Browser browser;

  @Override
  public void beforeEach(ExtensionContext test) {
    browser =
        test.getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .getOrComputeIfAbsent(Running.class, unused -> launch(), Running.class)
            .browser();
  }

  private static Running launch() {
    Playwright playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    PlaywrightAssertions.setDefaultAssertionTimeout(TIMEOUT_MILLIS);
    BrowserType.LaunchOptions options =
        new BrowserType.LaunchOptions()
            .setExecutablePath(Path.of(System.getenv("CHROMIUM")))
            .setArgs(
                List.of(
                    "--disable-gpu",
                    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"));
    return new Running(playwright, playwright.chromium().launch(options));
  }

  /** Opens a tab with cookies of its own. */
  Tab tab(String site) {
    return tab(site, new Browser.NewContextOptions());
  }

  Tab tab(String site, Browser.NewContextOptions options) {
    BrowserContext profile =
        browser.newContext(options.setBaseURL(site).setLocale("en-GB").setTimezoneId("Asia/Tokyo"));
    profiles.add(profile);
    profile.setDefaultTimeout(TIMEOUT_MILLIS);
    profile.onWebError(error -> errors.add(error.error()));
    profile.onConsoleMessage(
        message -> {
          // The browser also logs each form that is refused, and each update during a restart.
          if (message.type().equals("error")
              && !message.text().startsWith("Failed to load resource")) {
            errors.add(message.text());
          }
        });
    profile.onResponse(
        response -> {
          boolean isPart =
              List.of("stylesheet", "script", "image").contains(response.request().resourceType());
          if (response.status() >= (isPart ? 400 : 500)) {
            errors.add(response.url() + " answered " + response.status());
          }
        });
    return new Tab(profile.newPage());
  }

  /** Returns the errors so far, which then do not fail the test. */
  List<String> takeErrors() {
    List<String> taken = List.copyOf(errors);
    errors.clear();
    return taken;
  }

  /** A test calls this before it stops its Studio, so that no page asks it for an update. */
  void closeTabs() {
    profiles.forEach(BrowserContext::close);
    profiles.clear();
  }

  @Override
  public void afterEach(ExtensionContext test) {
    closeTabs();
    assertThat(takeErrors()).as("the browser's errors").isEmpty();
  }
}
