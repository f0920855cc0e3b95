package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** What is ratified is exactly what was read. */
class RatificationTest extends BrowserFixture {
  private static final String RATIFY = "Put this version in force";

  @Test
  void aDraftThatMovedAfterItWasReadIsNotRatified() {
    String before = shop.versionInForce();
    long draft = studio.newDraft(Shop.withThreshold(1500));
    Tab reader = tab("lead", "/drafts/" + draft + "/ratify").showsIn("ins", "1500");
    tab("deputy", "/drafts/" + draft).fill("yaml", Shop.withThreshold(7000)).press("Save");

    reader.press(RATIFY).alerts("Nothing is ratified.");

    reader.showsIn("section.bad", "deputy has changed the draft", "1500", "7000");
    assertThat(shop.versionInForce()).isEqualTo(before);
    reader.press(RATIFY).shows("In force");
    assertThat(shop.versionInForce()).isEqualTo(Shop.versionOf(Shop.withThreshold(7000)));
  }

  @Test
  void aVersionThatCameIntoForceMeanwhileIsShownAndMerged() {
    String other = Shop.POLICIES.replace("50000", "30000");
    long draft = studio.newDraft(Shop.withThreshold(1500));
    Tab reader = tab("lead", "/drafts/" + draft + "/ratify");
    shop.ratify(other);

    reader.press(RATIFY).alerts("Nothing is ratified.");

    reader.showsIn("section.bad", "Another version has been ratified", "30000");
    PageChecks.check(reader);
    assertThat(shop.versionInForce()).isEqualTo(Shop.versionOf(other));
    reader.press("Bring them into the draft").shows("The draft now has the changes");
    assertThat(studio.textOf(draft)).contains("# agreed with support");
    reader.showsIn("ins", "1500").press(RATIFY);
    assertThat(shop.versionInForce()).isEqualTo(Shop.versionOf(other.replace("2000", "1500")));
  }

  @Test
  void twoDifferentAdminsMustRatifyTheSameVersion() {
    String guarded = "second_admin: true\n";
    shop.ratify(guarded + Shop.POLICIES);
    String before = shop.versionInForce();
    String path = "/drafts/" + studio.newDraft(guarded + Shop.withThreshold(1500));
    Tab first = tab("lead", path + "/ratify").shows("Two admins must each ratify");

    first.press(RATIFY).shows("until a second admin", "lead has.").press(RATIFY);
    assertThat(shop.versionInForce()).isEqualTo(before);
    Tab second = tab("deputy", path).fill("yaml", guarded + Shop.withThreshold(7000)).press("Save");
    second
        .follow("Review and ratify")
        .lacks("lead has.")
        .press(RATIFY)
        .shows("until a second admin");
    assertThat(shop.versionInForce()).isEqualTo(before);

    first.follow("Review and ratify").shows("deputy has.").press(RATIFY);
    first.shows("In force", "lead, as deputy had asked");
    assertThat(shop.versionInForce()).isEqualTo(Shop.versionOf(guarded + Shop.withThreshold(7000)));

    first.follow("Principals").fill("name", "newcomer").press("Add, and show");
    first.shows("until a second admin").counts("#key", 0);
    second.follow("Principals").showsIn(".note", "lead", "newcomer");
    String key = second.fill("name", "newcomer").press("Add, and show").text("#key");
    assertThat(shop.decider.principals().authenticate(key)).isPresent();
  }
}
