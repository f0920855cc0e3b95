package dev.boundpermit.studiotests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Dialog;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Decision;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Starting, editing and trying a draft. */
class DraftsTest extends BrowserFixture {
  private static final String MISTAKE = Shop.POLICIES.replace("read_only", "read_onyl");

  @Test
  void aDraftStartsFromAnEarlierVersion() {
    String earlier = shop.versionInForce();
    shop.ratify(Shop.withThreshold(500));

    Tab admin = tab("lead", "/drafts").choose("from", earlier).press("Start it");
    admin.marks("name", "Give it a name");
    PageChecks.check(admin);
    admin.fill("name", "Go back").press("Start it").showsIn("#check", "2000");

    assertThat(Shop.versionOf(admin.value("yaml"))).isEqualTo(earlier);
    assertThat(shop.versionInForce()).isNotEqualTo(earlier);
  }

  @Test
  void anUploadIsReadAsItsEditorSavedIt() throws Exception {
    String text = "\n# Für Zahlungen in €\n" + Shop.POLICIES;
    Tab admin = tab("lead", "/drafts").fill("name", "From Windows");

    for (Charset other : List.of(StandardCharsets.UTF_16, StandardCharsets.ISO_8859_1)) {
      admin.attach(text.getBytes(other)).press("Start it").marks("file", "UTF-8");
    }
    assertThat(studio.drafts.list()).isEmpty();
    admin.attach(("\ufeff" + text.replace("\n", "\r\n")).getBytes(UTF_8)).press("Start it");

    admin.showsIn("h1", "From Windows").showsIn("#check", "It does not yet.");
    assertThat(admin.value("yaml")).isEqualTo(text);
    assertThat(admin.download("Download the saved file", folder)).hasContent(text);
  }

  @Test
  void aMistakeInAnUploadIsKeptAndShownUntilItIsCorrected() {
    Tab admin = tab("lead", "/drafts").fill("name", "Typo");
    admin.attach(MISTAKE.replace("\n", "\r\n").getBytes(UTF_8)).press("Start it");

    admin
        .follow("Review and ratify")
        .shows("The loader refuses this draft")
        .lacks("Put this version");
    admin.follow("The editor").showsIn("#check", "Cannot be ratified", "read_onyl");
    PageChecks.check(admin);
    admin.press("Go to line 20");
    admin.page().keyboard().type("    read_only: true  # agreed with support");

    admin.showsIn("#check", "How the rules will behave").lacks("Cannot be ratified");
    assertThat(admin.value("yaml")).isEqualTo(Shop.POLICIES);
  }

  @Test
  void typingIsCheckedButNotSavedAndLeavingAsksFirst() {
    long draft = studio.newDraft(Shop.POLICIES);
    Tab admin = tab("lead", "/drafts/" + draft);

    admin.fill("yaml", Shop.POLICIES.replace("tier: 1", "tier: 2"));
    admin.showsIn("#check section:has-text('How the rules will behave')", "line 18", "has none");
    admin.showsIn("#check section:has-text('What the loader refuses')", "Nothing");
    admin.fill("yaml", MISTAKE).showsIn("#check", "Cannot be ratified", "line 20");
    assertThat(studio.textOf(draft)).isEqualTo(Shop.POLICIES);

    List<Dialog> asked = admin.dismissDialogs();
    admin.follow("Approvals");
    admin.page().waitForCondition(() -> !asked.isEmpty());
    admin.press("Save").shows("The draft is saved.");
    assertThat(asked).map(Dialog::type).containsExactly("beforeunload");
    assertThat(studio.textOf(draft)).isEqualTo(MISTAKE);
  }

  @Test
  void theFormChangesOneSettingAndKeepsTheComments() {
    long draft = studio.newDraft(Shop.POLICIES);
    Tab admin = tab("lead", "/drafts/" + draft + "/rules").follow("Change payments.transfer");

    admin.fill("limits.0.amount", "lots").fill("no_undo", "the bank \"never\" returns it");
    admin.press("Save the rule").alerts("The rule is not saved.").showsIn("#limits .error", "lots");
    PageChecks.check(admin);
    assertThat(admin.value("limits.0.amount")).isEqualTo("lots");
    admin.fill("limits.0.amount", "40000 EUR").press("One more threshold").press("Save the rule");

    admin.shows("The draft is saved.", "40000");
    String wanted =
        Shop.POLICIES
            .replace("50000", "40000")
            .replace("a transfer is final", "the bank \"never\" returns it");
    assertThat(Shop.versionOf(studio.textOf(draft))).isEqualTo(Shop.versionOf(wanted));
    assertThat(studio.textOf(draft))
        .contains("# What the shop's agents", "# Large transfers", "true  # agreed with support");
  }

  @Test
  void anUndeclaredTypeGetsARuleAndARemovedRuleGoesOutOfForce() {
    ActionRequest.Builder voucher =
        ActionRequest.builder("vouchers.issue").params(Map.of("order", "1"));
    ActionRequest.Builder read = ActionRequest.builder("orders.read").params(Map.of("order", "1"));
    shop.ask(voucher);
    shop.ask(voucher);
    Tab admin = tab("lead", "/rules").showsIn(".lines", "vouchers.issue", "2 requests", Shop.AGENT);
    admin.follow("Change them in a draft").fill("name", "Vouchers").press("Start it");
    admin.open(admin.path() + "/rules").follow("Add a rule for vouchers.issue");

    admin.press("Save the rule").lacks("declared by no rule");
    admin.unfold("Remove orders.read").press("Remove it from the draft").lacks("orders.read");
    assertThat(shop.ask(read).kind()).isEqualTo(Decision.Kind.PERMITTED);
    admin.follow("Review and ratify").press("Put this version in force");

    assertThat(shop.ask(voucher).kind()).isEqualTo(Decision.Kind.PROPOSED);
    assertThat(shop.ask(read).kind()).isEqualTo(Decision.Kind.DENIED);
  }

  @Test
  void aTrialKeepsWhatWasTypedAndRecordsNothing() throws Exception {
    Tab auditor = tab("auditor", "/drafts/" + studio.newDraft(Shop.withThreshold(500)) + "/try");
    List<Object> before = studio.state();
    String params = "{\"payee\": \"mill\",\n \"amount\": \"900.00\"";

    auditor.choose("action_type", Shop.TRANSFER).fill("params", params).press("Try it");
    auditor.marks("params", "This cannot be used");
    auditor.fill("params", auditor.value("params") + '}').press("Try it");

    auditor.showsIn("#results", "Proposed", "Permitted");
    PageChecks.check(auditor);
    assertThat(studio.state()).isEqualTo(before);
  }
}
