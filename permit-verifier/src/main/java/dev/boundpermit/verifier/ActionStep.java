package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.action.RawPath;
import dev.boundpermit.verifier.internal.action.Route;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Step 9: the request asks for the action that was decided, on a route that was granted. */
final class ActionStep {
  private record Routed(ActionType type, Route route) {}

  private final Map<String, Routed> types = new HashMap<>();
  private final SizeLimits limits;
  private final Map<String, ActionRule> rules;

  ActionStep(Trust trust, SizeLimits limits, Map<String, ActionRule> rules) {
    trust
        .actionTypes()
        .forEach((name, type) -> types.put(name, new Routed(type, Route.parse(type.route()))));
    this.limits = limits;
    this.rules = Map.copyOf(rules);
  }

  Call check(Presentation presentation, ContentStep.Content content) throws Stop {
    try {
      List<String> path = RawPath.segments(presentation.request().path());
      Routed routed = grantedRoute(presentation, path);
      ActionType type = routed.type();
      ActionSource source =
          Derivation.source(
              presentation, type, routed.route().valuesIn(path), content.bytes(), limits);
      Action action = derive(source, type);
      if (type.name().equals(action.members().get("type")) && !type.allowTypeMember()) {
        throw new FormatException(
            "the action's own type member names its type, so the agent may have chosen it");
      }
      Call call = new Call(presentation, type.name(), action);
      LimitCheck.ACTION.require(
          requireNonNull(call.trustedIssuer().mayGrant().get(type.name())), action.members());
      return call;
    } catch (FormatException e) {
      throw Stop.refused(Step.ACTION, Reason.ACTION_MISMATCH, e);
    }
  }

  /** The digest covers neither type nor route: a transfer's permit must not open a refund. */
  private Routed grantedRoute(Presentation presentation, List<String> path) throws Stop {
    Request request = presentation.request();
    List<String> granted = new ArrayList<>();
    for (String name : presentation.permit().types()) {
      Routed routed = requireNonNull(types.get(name));
      if (routed.route().matches(request.method(), path)) {
        return routed;
      }
      granted.add(routed.type().route());
    }
    throw mismatch(
        "the permit does not grant this route",
        String.join(" or ", granted),
        Text.shorten(request.method() + ' ' + request.path()));
  }

  /** Returns the request's action, if it is the one that was decided. */
  private Action derive(ActionSource source, ActionType type) throws Stop {
    ActionRule rule = rules.get(type.name());
    Action action;
    try {
      action =
          rule == null
              ? Derivation.action(source, type, type.decimals(), limits)
              : byOwnRule(rule, source);
    } catch (FormatException e) {
      throw new FormatException(e.getMessage() + hint(source, type), e);
    }
    Derivation.requireListedNamesFromQuery(action, source, type);
    Object decided = source.permit().claims().get("action_digest");
    if (!action.digest().equals(decided)) {
      throw mismatch(
          "the request's action is not the one that was decided" + hint(source, type),
          JsonWriter.brief(decided),
          quote(action.digest()) + ", the digest of " + Text.shorten(action.toJson()));
    }
    return action;
  }

  private static Action byOwnRule(ActionRule rule, ActionSource source) throws Stop {
    try {
      return Stop.unlessAnswered(Step.ACTION, Dependency.ACTION_RULE, () -> rule.derive(source))
          .orElseThrow(() -> new FormatException("the type's own rule found no action"));
    } catch (Stop stop) {
      if (stop.verdict instanceof CouldNotCheck unchecked
          && unchecked.cause().orElse(null) instanceof FormatException badInput) {
        throw badInput;
      }
      throw stop;
    }
  }

  private String hint(ActionSource source, ActionType type) {
    boolean strings = type.decimals() == ActionType.Decimals.STRINGS;
    ActionType.Decimals other = strings ? ActionType.Decimals.NUMBERS : ActionType.Decimals.STRINGS;
    try {
      boolean helps =
          !rules.containsKey(type.name())
              && Derivation.action(source, type, other, limits)
                  .digest()
                  .equals(source.permit().claims().get("action_digest"));
      return helps ? "; it would match with decimals: " + Text.lowerAscii(other.name()) : "";
    } catch (FormatException failsEitherWay) {
      return "";
    }
  }

  private static Stop mismatch(String detail, String expected, String found) {
    return Stop.refused(Step.ACTION, Reason.ACTION_MISMATCH, detail, expected, found);
  }
}
