package dev.boundpermit.studiotests;

import com.microsoft.playwright.Dialog;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** What a person does and sees in one tab. Each check waits for the page to show its text. */
record Tab(Page page) {
  Tab signIn(String key) {
    if (!page.url().contains("/sign-in")) {
      open("/sign-in?next=/kill-switch");
    }
    return fill("key", key).press("Sign in with the key");
  }

  /** Opens a path in the newest session, if there is one. */
  Tab open(String path) {
    return openLink(base() + path);
  }

  /** Opens an address as it stands, like a link in a chat message. */
  Tab openLink(String url) {
    page.navigate(url);
    return this;
  }

  /** Returns what the paths of the newest session start with. */
  String base() {
    return page.context().cookies().stream()
        .filter(cookie -> cookie.name.startsWith("permit-session"))
        .max(Comparator.comparingDouble(cookie -> cookie.expires))
        .map(cookie -> cookie.path.replaceFirst("/$", ""))
        .orElse("");
  }

  /** Opens another tab with the same cookies. */
  Tab beside(String path) {
    return new Tab(page.context().newPage()).open(path);
  }

  /** Dismisses each dialog from now on, and adds it to the list that this returns. */
  List<Dialog> dismissDialogs() {
    List<Dialog> shown = new ArrayList<>();
    page.onDialog(
        dialog -> {
          shown.add(dialog);
          dialog.dismiss();
        });
    return shown;
  }

  Tab reload() {
    page.reload();
    return this;
  }

  /** Follows the first link whose name starts so. */
  Tab follow(String name) {
    return click(named(AriaRole.LINK, name));
  }

  /** Presses the first button whose name starts so. */
  Tab press(String name) {
    return click(named(AriaRole.BUTTON, name));
  }

  /** Opens what is folded away under a summary. */
  Tab unfold(String summary) {
    return click(page.locator("summary", new Page.LocatorOptions().setHasText(summary)));
  }

  private Tab click(Locator target) {
    target.click();
    page.waitForLoadState();
    return this;
  }

  private Locator named(AriaRole role, String start) {
    Pattern name = Pattern.compile('^' + start.replaceAll("[^\\w ]", "\\\\$0"));
    return page.getByRole(role, new Page.GetByRoleOptions().setName(name)).first();
  }

  Locator field(String name) {
    return page.locator("[id='f-" + name + "']");
  }

  Tab fill(String name, String text) {
    field(name).fill(text);
    return this;
  }

  String value(String name) {
    return field(name).inputValue();
  }

  Tab choose(String name, String value) {
    field(name).selectOption(value);
    return this;
  }

  Tab tick(String name) {
    field(name).check();
    return this;
  }

  Tab attach(byte[] file) {
    field("file").setInputFiles(new FilePayload("policies.yaml", "application/yaml", file));
    return this;
  }

  /** Follows a link to a file, and saves that under the name that the Studio gives it. */
  Path download(String link, Path folder) {
    var download = page.waitForDownload(() -> named(AriaRole.LINK, link).click());
    Path file = folder.resolve(download.suggestedFilename());
    download.saveAs(file);
    return file;
  }

  String path() {
    return URI.create(page.url()).getPath().replaceFirst(HttpVisitor.BASE, "");
  }

  String text(String selector) {
    return page.locator(selector).innerText();
  }

  Tab shows(String... texts) {
    return showsIn("main", texts);
  }

  Tab showsIn(String selector, String... texts) {
    for (String text : texts) {
      PlaywrightAssertions.assertThat(page.locator(selector))
          .containsText(text, new LocatorAssertions.ContainsTextOptions().setUseInnerText(true));
    }
    return this;
  }

  Tab lacks(String text) {
    PlaywrightAssertions.assertThat(page.locator("body")).not().containsText(text);
    return this;
  }

  Tab alerts(String... texts) {
    return showsIn("[role=alert]", texts);
  }

  /** Checks that a field has the focus, is marked as wrong, and has its error beside it. */
  Tab marks(String name, String error) {
    PlaywrightAssertions.assertThat(field(name)).isFocused();
    PlaywrightAssertions.assertThat(field(name)).hasAttribute("aria-invalid", "true");
    return showsIn("[id='" + field(name).getAttribute("aria-describedby") + "']", error);
  }

  Tab counts(String selector, int count) {
    PlaywrightAssertions.assertThat(page.locator(selector)).hasCount(count);
    return this;
  }

  /** Makes the page update itself now, as it does when a person comes back to its tab. */
  Tab comeBack() {
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    return this;
  }
}
