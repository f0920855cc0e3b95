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
import dev.boundpermit.verifier.internal.context.ActionInput;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.internal.context.PresentedPermit;
import dev.boundpermit.verifier.internal.context.RequestContent;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.internal.derivation.ActionDerivation;
import dev.boundpermit.verifier.internal.derivation.RequestParts;
import dev.boundpermit.verifier.internal.derivation.TypeRouter;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Step 9: the request asks for the action that was decided, on a route that was granted. */
public final class ActionStep {
  private final Map<String, ActionType> types;
  private final TypeRouter router;
  private final RequestLimits limits;
  private final Map<String, Lookups.Hook<ActionInput, Optional<Action>>> rules;

  public ActionStep(
      Trust trust,
      RequestLimits limits,
      Map<String, Lookups.Hook<ActionInput, Optional<Action>>> rules) {
    this.types = trust.actionTypes();
    this.router = new TypeRouter(trust);
    this.limits = limits;
    this.rules = Map.copyOf(rules);
  }

  public MatchedCall check(PresentedPermit presented, RequestContent content) throws StepFailure {
    try {
      TypeRouter.Match route = grantedRoute(presented);
      RequestParts parts = RequestParts.read(presented.request(), route, content, limits);
      MatchedCall call = new MatchedCall(presented, route.type(), derive(presented, parts));
      LimitCheck.ACTION.require(
          requireNonNull(call.trustedIssuer().mayGrant().get(call.actionType())),
          call.action().members());
      return call;
    } catch (FormatException e) {
      throw StepFailure.refused(Step.ACTION, Reason.ACTION_MISMATCH, e);
    }
  }

  /**
   * The action's digest covers neither its type nor its route, so without this check a transfer's
   * permit would work for a refund.
   */
  private TypeRouter.Match grantedRoute(PresentedPermit presented) throws StepFailure {
    Request request = presented.request();
    Set<String> granted = presented.permit().types();
    TypeRouter.Match route = router.match(request).orElse(null);
    if (route != null && granted.contains(route.type().name())) {
      return route;
    }
    throw mismatch(
        "the permit does not grant this route"
            + (route == null ? "" : ", which is that of " + quote(route.type().name())),
        granted.stream()
            .map(name -> requireNonNull(types.get(name)).route())
            .collect(Collectors.joining(" or ")),
        Text.shorten(request.method() + ' ' + request.path()));
  }

  /** Returns the request's action, if it is the one that was decided. */
  private Action derive(PresentedPermit presented, RequestParts parts) throws StepFailure {
    ActionType type = parts.route().type();
    Object decided = presented.permit().claims().get("action_digest");
    Lookups.Hook<ActionInput, Optional<Action>> rule = rules.get(type.name());
    Action action;
    try {
      action =
          rule == null
              ? ActionDerivation.action(parts, type.decimals(), limits)
              : byOwnRule(
                  rule,
                  new ActionInput(presented, parts.parameters(), parts.lists(), parts.body()));
    } catch (FormatException e) {
      throw new FormatException(e.getMessage() + hint(parts, decided), e);
    }
    ActionDerivation.requireFaithful(action, parts);
    if (!action.digest().equals(decided)) {
      throw mismatch(
          "the request's action is not the one that was decided"
              + hint(parts, decided)
              + lackingHeaders(parts),
          JsonWriter.brief(decided),
          quote(action.digest())
              + ", the digest of "
              + Text.shorten(withoutHeaderValues(action, type)));
    }
    return action;
  }

  /** A refusal is logged, and a header may hold a secret. */
  private static String withoutHeaderValues(Action action, ActionType type) {
    if (type.headers().isEmpty()) {
      return action.toJson();
    }
    Map<String, @Nullable Object> shown = new HashMap<>(action.members());
    type.headers().forEach(name -> shown.replace(name, "(not shown)"));
    return Action.of(shown).toJson();
  }

  private static String lackingHeaders(RequestParts parts) {
    return parts.route().type().headers().stream()
        .filter(name -> !parts.parameters().containsKey(name))
        .sorted()
        .map(name -> "; it was sent without the header " + name)
        .collect(Collectors.joining());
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

  private String hint(RequestParts parts, @Nullable Object decided) {
    ActionType type = parts.route().type();
    boolean strings = type.decimals() == ActionType.Decimals.STRINGS;
    ActionType.Decimals other = strings ? ActionType.Decimals.NUMBERS : ActionType.Decimals.STRINGS;
    try {
      boolean helps =
          !rules.containsKey(type.name())
              && ActionDerivation.action(parts, other, limits).digest().equals(decided);
      return helps ? "; it would match with decimals: " + Text.lowerAscii(other.name()) : "";
    } catch (FormatException failsEitherWay) {
      return "";
    }
  }

  private static StepFailure mismatch(String detail, String expected, String found) {
    return StepFailure.refused(Step.ACTION, Reason.ACTION_MISMATCH, detail, expected, found);
  }
}
