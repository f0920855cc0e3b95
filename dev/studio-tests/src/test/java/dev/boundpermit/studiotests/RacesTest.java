package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Dialog;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Someone else gets there first, or the session ends, and nothing that was typed is lost. */
class RacesTest extends BrowserFixture {
  private static final String MINE =
      "\n# Für März: </textarea> & \"more\"\n" + Shop.withThreshold(1500);

  @Test
  void theSecondAnswerToAProposalIsRefusedAndKeepsItsComment() {
    long proposal = shop.transfer(3000);
    Tab slow = tab("treasurer", "/approvals/" + proposal).fill("comment", "Looks right.");
    tab("controller", "/approvals/" + proposal).fill("comment", "Wrong payee.").press("Deny");

    slow.comeBack().showsIn("#answers", "Denied", "controller", "Wrong payee.");
    slow.press("Grant").alerts("Your answer is not recorded.");

    assertThat(slow.value("comment")).isEqualTo("Looks right.");
    assertThat(shop.answers(proposal)).containsExactly("controller denies: Wrong payee.");
  }

  @Test
  void theEditorShowsTheOthersTextAndKeepsMine() {
    long draft = studio.newDraft(Shop.POLICIES);
    Tab slow = tab("lead", "/drafts/" + draft).fill("yaml", MINE);
    Tab fast =
        tab("deputy", "/drafts/" + draft).fill("yaml", Shop.withThreshold(700)).press("Save");

    slow.press("Save").alerts("deputy saved this draft while you were editing");

    slow.showsIn("section.note", "What deputy saved", "700");
    PageChecks.check(slow);
    assertThat(slow.value("yaml")).isEqualTo(MINE);
    assertThat(studio.textOf(draft)).isEqualTo(Shop.withThreshold(700));
    slow.press("Save mine in its place");
    fast.unfold("Delete this draft").press("Delete it for good").alerts("It is not deleted");
    assertThat(studio.textOf(draft)).isEqualTo(MINE);

    slow.fill("yaml", MINE + "# One more line.\n");
    fast.unfold("Delete this draft").press("Delete it for good").shows("There are no drafts");
    slow.press("Save").shows("your text is saved as a new one");
    assertThat(slow.value("yaml")).isEqualTo(MINE + "# One more line.\n");
  }

  @Test
  void theFormJoinsChangesToDifferentSettingsAndAsksAboutTheSameOne() {
    long draft = studio.newDraft(Shop.POLICIES);
    String form = "/drafts/" + draft + "/rule?rule=" + Shop.TRANSFER;
    Tab slow = tab("lead", form).fill("approval.0.above", "1500 EUR");
    Tab fast = tab("deputy", form).fill("limits.0.amount", "30000 EUR").press("Save the rule");

    slow.press("Save the rule").shows("The draft is saved.");
    assertThat(Shop.versionOf(studio.textOf(draft)))
        .isEqualTo(Shop.versionOf(Shop.withThreshold(1500).replace("50000", "30000")));

    slow.open(form).fill("limits.0.amount", "10000 EUR");
    fast.open(form).fill("limits.0.amount", "20000 EUR").press("Save the rule");
    slow.press("Save the rule").showsIn("#limits .error", "else has changed this", "20000");
    assertThat(studio.textOf(draft)).contains("20000");
    slow.press("Save the rule").shows("The draft is saved.");
    assertThat(Shop.versionOf(studio.textOf(draft)))
        .isEqualTo(Shop.versionOf(Shop.withThreshold(1500).replace("50000", "10000")));
  }

  @Test
  void theFormKeepsWhatWasTypedIfItsRuleOrItsDraftIsGone() {
    long draft = studio.newDraft(Shop.POLICIES);
    Tab slow =
        tab("lead", "/drafts/" + draft + "/rule?rule=orders.read")
            .fill("callers", "support, sales");
    Tab fast = tab("deputy", "/drafts/" + draft + "/rules");

    fast.unfold("Remove orders.read").press("Remove it from the draft");
    slow.press("Save the rule").alerts("It has been removed from the draft");
    assertThat(slow.value("callers")).isEqualTo("support, sales");

    fast.follow("Review and ratify").press("Put this version in force");
    slow.press("Save the rule").alerts("There is no such draft.");
    assertThat(slow.value("callers")).isEqualTo("support, sales");
  }

  @Test
  void formsThatAreSentAfterTheSessionHasEndedCanBeSentAgain() {
    long draft = studio.newDraft(Shop.POLICIES);
    long other = studio.newDraft(Shop.POLICIES);
    long proposal = shop.transfer(3000);
    Tab editor = tab("lead", "/drafts/" + draft).fill("yaml", MINE);
    Tab form = editor.beside("/drafts/" + other + "/rule?rule=" + Shop.TRANSFER);
    form.fill("approval.0.above", "900 EUR");
    Tab answer = editor.beside("/approvals/" + proposal).fill("comment", "Checked twice.");
    studio.skip(Duration.ofHours(12));

    List<Tab> tabs =
        List.of(editor.press("Save"), form.press("Save the rule"), answer.press("Grant"));
    tabs.forEach(tab -> tab.alerts("You are not signed in"));
    PageChecks.check(answer);
    assertThat(shop.answers(proposal)).isEmpty();
    new Tab(editor.page().waitForPopup(() -> editor.follow("Sign in in another tab")))
        .showsIn("h1", "Sign in")
        .signIn(shop.keyOf("lead"));
    // The first time, the form gets the new session's token.
    tabs.forEach(
        tab -> tab.press("Send it again").shows("only if you wrote it").press("Send it again"));

    assertThat(studio.textOf(draft)).isEqualTo(MINE);
    assertThat(Shop.versionOf(studio.textOf(other)))
        .isEqualTo(Shop.versionOf(Shop.withThreshold(900)));
    assertThat(shop.answers(proposal)).containsExactly("lead grants: Checked twice.");
  }

  @Test
  void aLargeDraftIsHeldBackUntilItsAuthorHasSignedInAgain() {
    long draft = studio.newDraft(Shop.POLICIES);
    String large = MINE + ("# " + "{}".repeat(500) + "\n").repeat(100);
    Tab editor = tab("lead", "/drafts/" + draft).fill("yaml", large);
    List<Dialog> dialogs = editor.dismissDialogs();
    studio.skip(Duration.ofHours(12));

    editor.press("Save").page().waitForCondition(() -> !dialogs.isEmpty());
    editor.beside("/sign-in").signIn(shop.keyOf("lead")).showsIn("footer", "Signed in as");
    editor.press("Save").shows("only if you wrote it").press("Send it again");

    assertThat(dialogs)
        .map(Dialog::message)
        .singleElement()
        .asString()
        .startsWith("Nothing was sent");
    assertThat(studio.textOf(draft)).isEqualTo(large);
  }
}
