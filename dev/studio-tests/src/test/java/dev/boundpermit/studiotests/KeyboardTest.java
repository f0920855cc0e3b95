package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Keyboard;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** Jobs done with no mouse, and with no script. */
class KeyboardTest extends BrowserFixture {
  private static final int MOST_TABS = 60;
  private static final String FOCUSED =
      """
      () => {
        const focused = document.activeElement;
        return [(focused.labels?.[0] ?? focused).textContent.trim(), getComputedStyle(focused).outlineStyle];
      }
      """;

  private Tab tab;

  /** Presses Tab until a control with this text has the focus, and shows that it has. */
  private Keyboard tabTo(String start) {
    for (int i = 0; i < MOST_TABS; i++) {
      tab.page().keyboard().press("Tab");
      List<?> focused = (List<?>) tab.page().evaluate(FOCUSED);
      if (focused.get(0).toString().startsWith(start)) {
        assertThat(focused.get(1)).as("the outline of %s", start).isEqualTo("solid");
        return tab.page().keyboard();
      }
    }
    throw new AssertionError("the Tab key does not reach " + start);
  }

  private void enter(String control, String nextPage) {
    tabTo(control).press("Enter");
    tab.shows(nextPage).page().waitForLoadState();
  }

  private void signIn(String name, String path, String firstPage) {
    tab = chromium.tab(studio.url).open(path);
    tabTo("Your key").insertText(shop.keyOf(name));
    enter("Sign in with the key", firstPage);
  }

  @Test
  void anApproverGrantsAndAnUpdateDoesNotTakeTheFocus() {
    long proposal = shop.transfer(3000);
    signIn("controller", "/", "asks for");

    tabTo("Skip to the content").press("Enter");
    Keyboard keyboard = tabTo(Shop.AGENT);
    shop.transfer(4000);
    tab.comeBack().shows("4,000.00 EUR");
    keyboard.press("Enter");
    tab.shows("Your answer");
    tabTo("Comment").type("Fine.");
    enter("Grant", "Your answer is recorded.");

    assertThat(shop.answers(proposal)).containsExactly("controller grants: Fine.");
  }

  @Test
  void anAdminDraftsAndRatifies() {
    signIn("lead", "/drafts", "Start a draft");

    tabTo("Name").type("Lower");
    enter("Start it", "What the loader refuses");
    Keyboard keyboard = tabTo("The policy file");
    keyboard.press("Control+A");
    keyboard.insertText(Shop.withThreshold(1500));
    enter("Save", "The draft is saved.");
    enter("Review and ratify", "What changes");
    enter("Put this version in force", "The receipt of its ratification");

    assertThat(shop.versionInForce()).isEqualTo(Shop.versionOf(Shop.withThreshold(1500)));
  }

  @Test
  void timesAreLocalWithTheScriptAndAProposalCanBeAnsweredWithoutIt() {
    long proposal = shop.transfer(3000);
    Tab withScript = tab("treasurer", "/approvals/" + proposal);
    Instant asked = Instant.parse(withScript.page().getAttribute("#state time", "datetime"));
    DateTimeFormatter time = DateTimeFormatter.ofPattern("HH:mm", Locale.ROOT);
    withScript.showsIn("#state", time.format(asked.atZone(ZoneId.of("Asia/Tokyo"))));

    chromium
        .tab(studio.url, new Browser.NewContextOptions().setJavaScriptEnabled(false))
        .open("/approvals/" + proposal)
        .signIn(shop.keyOf("controller"))
        .showsIn("#state", time.format(asked.atZone(ZoneOffset.UTC)) + " UTC")
        .press("Deny");

    assertThat(shop.answers(proposal)).containsExactly("controller denies");
  }
}
