package dev.boundpermit.verifier.internal.derivation;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonObject;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.TwinNames;
import dev.boundpermit.verifier.internal.action.ContentFields;
import dev.boundpermit.verifier.internal.action.FormFields;
import dev.boundpermit.verifier.internal.action.MethodOverride;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.trust.ActionType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The built-in way to derive a request's action from its path, query, listed headers and body. It
 * throws {@link FormatException} for any request in which the application could read a value that
 * the action does not hold.
 */
public final class ActionDerivation {
  private static final String BODY = "body";

  private final RequestParts parts;
  private final ActionType type;
  private final ActionType.Decimals decimals;
  private final RequestLimits limits;
  private final JsonObject.Builder members = new JsonObject.Builder();

  private ActionDerivation(RequestParts parts, ActionType.Decimals decimals, RequestLimits limits) {
    this.parts = parts;
    this.type = parts.type();
    this.decimals = decimals;
    this.limits = limits;
  }

  /** Returns the action, which must still pass {@link #requireFaithful}. */
  public static Action action(
      RequestParts parts, ActionType.Decimals decimals, RequestLimits limits) {
    return new ActionDerivation(parts, decimals, limits).derive();
  }

  /** Checks what must hold of an action whichever rule derived it. */
  public static void requireFaithful(Action action, RequestParts parts) {
    ActionType type = parts.type();
    requireListedNamesFromTheirPlace(action, parts);
    for (String variable : type.bodyRepeats()) {
      if (!action.members().containsKey(variable)) {
        throw new FormatException(
            "the body must repeat the path's "
                + quote(variable)
                + "; where a body may leave it out, use body: value");
      }
      requireAgreement(variable, action.members().get(variable), parts);
    }
    if (type.name().equals(action.members().get("type")) && !type.allowTypeMember()) {
      throw new FormatException(
          "the action's own type member names its type, so the agent may have chosen it");
    }
  }

  private Action derive() {
    if (type.body() == ActionType.Body.JSON
        && parts.parameters().isEmpty()
        && parts.lists().isEmpty()
        && hasJson()) {
      return ofJsonAlone();
    }
    parts
        .parameters()
        .forEach(
            (name, value) -> {
              if (!type.bodyRepeats().contains(name)) {
                members.add(name, value);
              }
            });
    parts.lists().forEach(members::add);
    switch (type.body()) {
      case JSON -> addJsonMembers();
      case FORM -> addFormFields();
      case VALUE -> addJsonValue();
      case BYTES -> BytesBody.member(parts).ifPresent(member -> members.add(BODY, member));
      case NONE -> {}
    }
    return Action.of(members.build());
  }

  /** The body is the whole action, so none of its values need be built to digest it. */
  private Action ofJsonAlone() {
    Map<String, @Nullable Object> body = parse(StrictJson::lazyObject);
    for (String name : JsonObject.names(body)) {
      MethodOverride.refuseParameter(name);
    }
    return Action.of(requireNonNull(StrictJson.asObject(withDecimalsOfType(body))));
  }

  private void addJsonMembers() {
    if (hasJson()) {
      parse(StrictJson::lazyObject).forEach(this::addFromBody);
    }
  }

  private void addFormFields() {
    if (parts.body().length > 0 || !parts.request().headers("Content-Type").isEmpty()) {
      ContentFields.requireForm(parts.request());
    }
    Set<String> names = new HashSet<>(parts.namesOutsideBody());
    for (Map.Entry<String, String> field :
        FormFields.read("the form", Text.utf8(parts.body()).toString())) {
      addFromBody(field.getKey(), field.getValue());
      names.add(field.getKey());
    }
    FormFields.requireNoTwins(names);
  }

  private void addJsonValue() {
    if (!hasJson()) {
      return;
    }
    Object value = parse(StrictJson::lazyValue);
    Map<String, @Nullable Object> object = StrictJson.asObject(value);
    if (object != null) {
      // Many frameworks merge an object's members with the path's variables and the query.
      TwinNames taken = new TwinNames(parts.namesOutsideBody());
      object.forEach(
          (name, member) -> {
            MethodOverride.refuseParameter(name);
            if (parts.route().variables().containsKey(name)) {
              requireAgreement(name, member, parts);
            } else if (taken.find(name).isPresent()) {
              throw TwinNames.twice(taken.find(name).orElseThrow(), name);
            }
          });
    }
    members.add(BODY, withDecimalsOfType(value));
  }

  private void addFromBody(String name, @Nullable Object value) {
    MethodOverride.refuseParameter(name);
    if (type.bodyRepeats().contains(name)) {
      requireAgreement(name, value, parts);
    } else if (parts.route().variables().containsKey(name)) {
      throw new FormatException(
          "the name "
              + quote(name)
              + " is given twice; if the body repeats the path's variable, list it under body_repeats");
    }
    members.add(members.unused(name), withDecimalsOfType(value));
  }

  /** The type is checked even for an empty body. */
  private boolean hasJson() {
    var unused = ContentFields.jsonType(parts.request());
    return parts.body().length > 0;
  }

  private <T extends @Nullable Object> T parse(BiFunction<byte[], JsonLimits, T> reader) {
    try {
      return reader.apply(parts.body(), limits.json());
    } catch (FormatException e) {
      throw e.at("the body");
    }
  }

  private static void requireAgreement(
      String variable, @Nullable Object value, RequestParts parts) {
    String inPath = requireNonNull(parts.route().variables().get(variable));
    if (!((value instanceof String || value instanceof BigInteger)
        && value.toString().equals(inPath))) {
      throw new FormatException(
          "the path's "
              + quote(variable)
              + " is "
              + quote(inPath)
              + ", and the body's is "
              + JsonWriter.brief(value));
    }
  }

  /**
   * The service reads a listed name from the query or from a header. If the action could take that
   * name from the body instead, a permit for one value would pass a request in which the service
   * finds no value.
   */
  private static void requireListedNamesFromTheirPlace(Action action, RequestParts parts) {
    List<String> lacking = parts.listedNames();
    lacking.removeIf(
        name -> parts.parameters().containsKey(name) || parts.lists().containsKey(name));
    if (lacking.isEmpty()) {
      return;
    }
    TwinNames absent = new TwinNames(lacking);
    for (String name : action.members().keySet()) {
      String listed = absent.find(name).orElse(null);
      if (listed != null) {
        throw new FormatException(
            "the action has "
                + quote(name)
                + ", but the type lists "
                + quote(listed)
                + (parts.type().headers().contains(listed)
                    ? " as a header, and the request does not have it"
                    : " as a query parameter, and the query does not have it"));
      }
    }
  }

  private @Nullable Object withDecimalsOfType(@Nullable Object value) {
    return decimals == ActionType.Decimals.STRINGS ? withDecimalStrings(value) : value;
  }

  private static @Nullable Object withDecimalStrings(@Nullable Object value) {
    if (JsonValues.isKnownToBeSimple(value, 0)) {
      return value;
    } else if (value instanceof Map<?, ?> members) {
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
