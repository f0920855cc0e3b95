package dev.boundpermit.server.studio.signin;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.studio.web.Problem;
import dev.boundpermit.server.studio.web.Route;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Finds the principal that a provider's claims name. It never adds one, so a person is the same
 * approver however they sign in, and one who was removed stays removed.
 */
record ClaimedPrincipal(Decider decider, OpenIdSettings settings) {
  Principal of(Map<String, Object> claims) {
    boolean isEmail = settings.nameClaim().equals("email");
    if (!(claims.get(settings.nameClaim()) instanceof String name)) {
      throw new Problem(
          403, "Your provider did not send the claim " + quote(settings.nameClaim()) + '.');
    } else if (isEmail && !String.valueOf(claims.get("email_verified")).equals("true")) {
      throw new Problem(403, "Your provider does not say that it has verified your email address.");
    }
    Principal person =
        decider.principals().list().stream()
            .filter(
                one ->
                    isEmail
                        ? Text.compareIgnoringAsciiCase(one.name(), name) == 0
                        : one.name().equals(name))
            .filter(one -> Route.PEOPLE.contains(one.role()))
            .findAny()
            .orElseThrow(
                () ->
                    new Problem(
                        403,
                        "No person is called "
                            + quote(name)
                            + " here. Ask an admin to add you under that name."));
    if (settings.groupsClaim() != null) {
      followGroups(person, groups(claims, settings.groupsClaim()));
    }
    return person;
  }

  /** A provider leaves the claim out for someone who is in no group. */
  private static List<String> groups(Map<String, Object> claims, String claim) {
    if (claims.get("_claim_names") instanceof Map<?, ?> elsewhere && elsewhere.containsKey(claim)) {
      throw new Problem(
          403,
          "You are in more groups than your provider will send. Ask its admin to send only those that the policies name.");
    }
    Object value = Objects.requireNonNullElse(claims.get(claim), List.of());
    return (value instanceof List<?> list ? list : List.of(value))
        .stream()
            .map(String::valueOf)
            .filter(ClaimedPrincipal::canBeGroup)
            .distinct()
            .sorted()
            .toList();
  }

  private static boolean canBeGroup(String name) {
    try {
      var unused = Principal.Settings.of(Role.AUDIT).inGroups(List.of(name));
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  /**
   * Where the change needs two admins, a person may come in with fewer groups than claimed, but
   * never with more.
   */
  private void followGroups(Principal person, List<String> claimed) {
    if (claimed.equals(person.groups())) {
      return;
    } else if (!decider.versions().current().needsSecondAdmin()) {
      decider
          .principals()
          .changeGroups(person, claimed, Actor.named("sign-in at " + settings.issuer().getHost()));
    } else if (!claimed.containsAll(person.groups())) {
      throw new Problem(
          403,
          "Your provider no longer lists you in all of your groups here, which are "
              + String.join(", ", person.groups())
              + ". Two admins must change them before you can sign in.");
    }
  }
}
