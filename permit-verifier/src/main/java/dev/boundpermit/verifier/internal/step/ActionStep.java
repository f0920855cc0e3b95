package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.action.RawPath;
import dev.boundpermit.verifier.internal.action.Route;
import dev.boundpermit.verifier.internal.context.ActionInput;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.internal.context.PresentedPermit;
import dev.boundpermit.verifier.internal.context.RequestContent;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Step 9: the request asks for the action that was decided, on a route that was granted. */
public final class ActionStep {
  private record RoutedType(ActionType type, Route route) {}

  private final Map<String, RoutedType> types = new HashMap<>();
  private final RequestLimits limits;
  private final Map<String, Lookups.Hook<ActionInput, Optional<Action>>> rules;

  public ActionStep(
      Trust trust,
      RequestLimits limits,
      Map<String, Lookups.Hook<ActionInput, Optional<Action>>> rules) {
    trust
        .actionTypes()
        .forEach((name, type) -> types.put(name, new RoutedType(type, Route.parse(type.route()))));
    this.limits = limits;
    this.rules = Map.copyOf(rules);
  }

  public MatchedCall check(PresentedPermit presented, RequestContent content) throws StepFailure {
    try {
      List<String> path = RawPath.segments(presented.request().path());
      RoutedType routed = grantedRoute(presented, path);
      ActionType type = routed.type();
      ActionInput source =
          ActionDerivation.source(
              presented, type, routed.route().valuesIn(path), content.bytes(), limits);
      Action action = derive(source, type);
      if (type.name().equals(action.members().get("type")) && !type.allowTypeMember()) {
        throw new FormatException(
            "the action's own type member names its type, so the agent may have chosen it");
      }
      MatchedCall call = new MatchedCall(presented, type.name(), action);
      LimitCheck.ACTION.require(
          requireNonNull(call.trustedIssuer().mayGrant().get(type.name())), action.members());
      return call;
    } catch (FormatException e) {
      throw StepFailure.refused(Step.ACTION, Reason.ACTION_MISMATCH, e);
    }
  }

  /**
   * The action's digest covers neither its type nor its route, so without this check a transfer's
   * permit would work for a refund.
   */
  private RoutedType grantedRoute(PresentedPermit presented, List<String> path) throws StepFailure {
    Request request = presented.request();
    List<String> granted = new ArrayList<>();
    for (String name : presented.permit().types()) {
      RoutedType routed = requireNonNull(types.get(name));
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
  private Action derive(ActionInput source, ActionType type) throws StepFailure {
    Lookups.Hook<ActionInput, Optional<Action>> rule = rules.get(type.name());
    Action action;
    try {
      action =
          rule == null
              ? ActionDerivation.action(source, type, type.decimals(), limits)
              : byOwnRule(rule, source);
    } catch (FormatException e) {
      throw new FormatException(e.getMessage() + hint(source, type), e);
    }
    ActionDerivation.requireListedNamesFromQuery(action, source, type);
    Object decided = source.permit().claims().get("action_digest");
    if (!action.digest().equals(decided)) {
      throw mismatch(
          "the request's action is not the one that was decided" + hint(source, type),
          JsonWriter.brief(decided),
          quote(action.digest()) + ", the digest of " + Text.shorten(action.toJson()));
    }
    return action;
  }

  private static Action byOwnRule(
      Lookups.Hook<ActionInput, Optional<Action>> rule, ActionInput source) throws StepFailure {
    try {
      return StepFailure.callHook(Step.ACTION, Dependency.ACTION_RULE, () -> rule.ask(source))
          .orElseThrow(() -> new FormatException("the type's own rule found no action"));
    } catch (StepFailure failure) {
      if (failure.getCause() instanceof FormatException badInput) {
        throw badInput;
      }
      throw failure;
    }
  }

  private String hint(ActionInput source, ActionType type) {
    boolean strings = type.decimals() == ActionType.Decimals.STRINGS;
    ActionType.Decimals other = strings ? ActionType.Decimals.NUMBERS : ActionType.Decimals.STRINGS;
    try {
      boolean helps =
          !rules.containsKey(type.name())
              && ActionDerivation.action(source, type, other, limits)
                  .digest()
                  .equals(source.permit().claims().get("action_digest"));
      return helps ? "; it would match with decimals: " + Text.lowerAscii(other.name()) : "";
    } catch (FormatException failsEitherWay) {
      return "";
    }
  }

  private static StepFailure mismatch(String detail, String expected, String found) {
    return StepFailure.refused(Step.ACTION, Reason.ACTION_MISMATCH, detail, expected, found);
  }
}
