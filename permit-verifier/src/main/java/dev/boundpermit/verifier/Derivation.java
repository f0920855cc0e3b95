package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.json.JsonObject;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.action.ContentFields;
import dev.boundpermit.verifier.internal.action.MethodOverride;
import dev.boundpermit.verifier.trust.ActionType;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The built-in rule for a request's action. Whatever could let the application see something that
 * was not digested is a {@link FormatException}.
 */
final class Derivation {
  private Derivation() {}

  /** Reads the parts of a request that every rule starts from. */
  static ActionSource source(
      Presentation presentation,
      ActionType type,
      Map<String, String> pathVariables,
      byte[] sent,
      SizeLimits limits) {
    Request request = presentation.request();
    MethodOverride.refuseFields(request);
    ContentFields.requireOneType(request);
    if (request.target().contains("#")) {
      throw new FormatException("the target has a #, at which a server may cut it");
    }
    Map<String, String> parameters = new LinkedHashMap<>(pathVariables);
    for (Map.Entry<String, String> pair : PercentDecoding.pairs(request.query())) {
      if (!type.query().contains(pair.getKey())) {
        throw new FormatException(
            "the type does not list the query parameter " + quote(pair.getKey()));
      }
      if (parameters.put(pair.getKey(), pair.getValue()) != null) {
        throw new FormatException("the name " + quote(pair.getKey()) + " is given twice");
      }
    }
    return new ActionSource(
        presentation, parameters, ContentFields.decoded(request, sent, limits.bodyBytes));
  }

  static Action action(
      ActionSource source,
      ActionType.Body format,
      ActionType.Decimals decimals,
      SizeLimits limits) {
    JsonObject.Builder members = new JsonObject.Builder();
    source.parameters().forEach(members::add);
    byte[] body = source.body;
    if (format == ActionType.Body.FORM) {
      ContentFields.requireForm(source.request());
      for (Map.Entry<String, String> field : PercentDecoding.pairs(Text.utf8(body).toString())) {
        MethodOverride.refuseParameter(field.getKey());
        members.add(members.unused(field.getKey()), field.getValue());
      }
    } else {
      ContentFields.requireJson(source.request());
      json(body, limits)
          .forEach(
              (name, value) ->
                  members.add(
                      members.unused(name),
                      decimals == ActionType.Decimals.STRINGS ? withDecimalStrings(value) : value));
    }
    return Action.of(members.build());
  }

  private static Map<String, @Nullable Object> json(byte[] body, SizeLimits limits) {
    try {
      return body.length == 0 ? Map.of() : StrictJson.object(body, limits.json);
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
      return elements.stream().map(Derivation::withDecimalStrings).toList();
    }
    return value instanceof BigDecimal decimal ? decimal.toString() : value;
  }
}
