package dev.boundpermit.server.studio.web;

import dev.boundpermit.core.internal.text.Text;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a page says after a form was sent. Only its code is in the address, so no link can put other
 * words there.
 */
public enum Notice {
  ANSWERED("Your answer is recorded."),
  SAVED("The draft is saved. Nothing in force has changed."),
  RESCUED("That draft had been ratified or deleted, so your text is saved as a new one."),
  MERGED("The draft now has the changes that were ratified since it began."),
  PARTLY_MERGED(
      "The draft now has those changes, except where it changes the same setting itself. The review shows these."),
  DELETED("The draft is deleted."),
  RECORDED("The change is recorded in the ledger."),
  AWAITS_SECOND_ADMIN(
      "Your request is recorded. Nothing changes until a second admin asks for the same, within 24 hours."),
  SIGNED_OUT("You are signed out.");

  static final String PARAMETER = "done";

  private final String text;

  Notice(String text) {
    this.text = text;
  }

  String code() {
    return Text.lowerAscii(name());
  }

  static @Nullable String textOf(String code) {
    return Stream.of(values())
        .filter(notice -> notice.code().equals(code))
        .map(notice -> notice.text)
        .findAny()
        .orElse(null);
  }
}
