package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.json.JsonObject;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.TwinNames;
import dev.boundpermit.verifier.internal.action.ContentFields;
import dev.boundpermit.verifier.internal.action.FormFields;
import dev.boundpermit.verifier.internal.action.MethodOverride;
import dev.boundpermit.verifier.internal.context.ActionInput;
import dev.boundpermit.verifier.internal.context.PresentedPermit;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.trust.ActionType;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The built-in way to derive a request's action from its path, query and body. It throws {@link
 * FormatException} for any request in which the application could read a value that the action does
 * not hold.
 */
final class ActionDerivation {
  private ActionDerivation() {}

  /** Reads the parts of a request that every rule starts from. */
  static ActionInput source(
      PresentedPermit presented,
      ActionType type,
      Map<String, String> pathVariables,
      byte[] sent,
      RequestLimits limits) {
    Request request = presented.request();
    MethodOverride.refuseFields(request);
    ContentFields.requireOneType(request);
    if (request.target().contains("#")) {
      throw new FormatException("the target has a #, at which a server may cut it");
    }
    if (type.body() == ActionType.Body.NONE && sent.length > 0) {
      throw new FormatException(
          "the request has a body, and its type takes none; if the service reads one, give the"
              + " type the setting body: json or body: form");
    }
    Map<String, String> parameters = new LinkedHashMap<>(pathVariables);
    for (Map.Entry<String, String> pair : FormFields.read("the query", request.query())) {
      if (!type.query().contains(pair.getKey())) {
        throw new FormatException(
            "the type does not list the query parameter " + quote(pair.getKey()));
      }
      if (parameters.put(pair.getKey(), pair.getValue()) != null) {
        throw new FormatException("the name " + quote(pair.getKey()) + " is given twice");
      }
    }
    return new ActionInput(
        presented, parameters, ContentFields.decoded(request, sent, limits.bodyBytes()));
  }

  static Action action(
      ActionInput source, ActionType type, ActionType.Decimals decimals, RequestLimits limits) {
    JsonObject.Builder members = new JsonObject.Builder();
    source.parameters().forEach(members::add);
    BiConsumer<String, @Nullable Object> addFromBody =
        (name, value) -> {
          MethodOverride.refuseParameter(name);
          members.add(
              members.unused(name),
              decimals == ActionType.Decimals.STRINGS ? withDecimalStrings(value) : value);
        };
    if (type.body() == ActionType.Body.FORM) {
      ContentFields.requireForm(source.request());
      Set<String> names = new HashSet<>(type.query());
      names.addAll(source.parameters().keySet());
      for (Map.Entry<String, String> field :
          FormFields.read("the form", Text.utf8(source.body()).toString())) {
        addFromBody.accept(field.getKey(), field.getValue());
        names.add(field.getKey());
      }
      FormFields.requireNoTwins(names);
    } else if (type.body() == ActionType.Body.JSON) {
      ContentFields.requireJson(source.request());
      json(source.body(), limits).forEach(addFromBody);
    }
    return Action.of(members.build());
  }

  /**
   * The service reads a listed name from the query. If the action could take that name from the
   * body instead, a permit for one value would pass a request in which the service finds no value.
   */
  static void requireListedNamesFromQuery(Action action, ActionInput source, ActionType type) {
    if (source.parameters().keySet().containsAll(type.query())) {
      return;
    }
    TwinNames absent =
        new TwinNames(
            type.query().stream().filter(name -> !source.parameters().containsKey(name)).toList());
    for (String name : action.members().keySet()) {
      Optional<String> listed = absent.find(name);
      if (listed.isPresent()) {
        throw new FormatException(
            "the action has "
                + quote(name)
                + ", but the type lists "
                + quote(listed.get())
                + " as a query parameter, and the query does not have it");
      }
    }
  }

  private static Map<String, @Nullable Object> json(byte[] body, RequestLimits limits) {
    try {
      return body.length == 0 ? Map.of() : StrictJson.object(body, limits.json());
    } catch (FormatException e) {
      throw e.at("the body");
    }
  }

  private static @Nullable Object withDecimalStrings(@Nullable Object value) {
    if (value instanceof Map<?, ?> members) {
      JsonObject.Builder copy = new JsonObject.Builder();
      members.forEach((name, member) -> copy.add((String) name, withDecimalStrings(member)));
      return copy.build();
    }
    if (value instanceof List<?> elements) {
      return elements.stream().map(ActionDerivation::withDecimalStrings).toList();
    }
    return value instanceof BigDecimal decimal ? decimal.toString() : value;
  }
}
