package dev.boundpermit.cli.openapi;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.boundpermit.cli.openapi.Schema.Kind;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.action.ContentFields;
import dev.boundpermit.verifier.trust.ActionType.Body;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which an operation's body is read.
 *
 * @param contentType the one JSON media type that it must have, if there is one
 * @param isFields whether it is a form, encoded in either way
 */
record RequestBody(
    Body reading, @Nullable String contentType, Schema schema, boolean required, boolean isFields) {
  private static final RequestBody NONE =
      new RequestBody(Body.NONE, null, Schema.ANY, false, false);
  private static final String JSON = "application/json";
  private static final String FORM = "application/x-www-form-urlencoded";

  /** Prefers JSON to a form, and a form to bytes, since an approver and a bound see more of it. */
  static RequestBody read(Specification specification, SchemaReader schemas, Operation operation) {
    JsonNode body = specification.resolve(operation.node().path("requestBody"));
    boolean required = body.path("required").booleanValue();
    Map<String, JsonNode> offered = new LinkedHashMap<>();
    body.path("content")
        .forEachEntry(
            (type, media) ->
                offered.putIfAbsent(
                    Text.lowerAscii(type.split(";", 2)[0].strip()),
                    specification.resolve(media).path("schema")));
    Map<String, JsonNode> json = new LinkedHashMap<>(offered);
    json.entrySet()
        .removeIf(
            media ->
                !isJson(media.getKey())
                    && !isJsonAmongOthers(media.getKey(), schemas.read(media.getValue())));
    Notes notes = operation.notes();
    if (!json.isEmpty()) {
      String chosen =
          Stream.concat(Stream.of(JSON, "application/merge-patch+json"), json.keySet().stream())
              .filter(json::containsKey)
              .findFirst()
              .orElseThrow();
      // The media type is not in the action, so types that mean different things cannot share one.
      boolean areAlike =
          Set.copyOf(json.values()).size() == 1
              && json.keySet().stream().filter(type -> type.contains("patch")).count() < 2;
      String pinned =
          json.size() > 1 && areAlike ? null : isJson(chosen) ? chosen : areAlike ? null : JSON;
      noteOthers(offered.keySet(), pinned == null ? json.keySet() : Set.of(chosen), notes);
      Schema schema = schemas.read(requireNonNull(json.get(chosen)));
      return new RequestBody(
          schema.isOnly(Kind.OBJECT) ? Body.JSON : Body.VALUE, pinned, schema, required, false);
    } else if (offered.containsKey(FORM)) {
      noteOthers(offered.keySet(), Set.of(FORM), notes);
      return form(schemas.read(offered.get(FORM)), required, notes);
    }
    List<Schema> all = offered.values().stream().map(schemas::read).toList();
    boolean isMultipart = offered.keySet().stream().anyMatch(type -> type.startsWith("multipart/"));
    return all.isEmpty()
        ? NONE
        : new RequestBody(Body.BYTES, null, Schema.anyOf(all), required, isMultipart);
  }

  private static RequestBody form(Schema schema, boolean required, Notes notes) {
    if (schema.members.closed() && schema.members.names().isEmpty()) {
      return NONE;
    }
    if (schema.members.names().stream()
        .anyMatch(name -> schema.member(name).declares(Kind.ARRAY))) {
      notes.refused(
          "a form that repeats a name; send an array as a[0] and a[1] only if the API reads those");
    }
    return new RequestBody(Body.FORM, null, schema, required, true);
  }

  private static boolean isJson(String type) {
    try {
      return !type.contains("*") && ContentFields.requireJsonType(type).equals(type);
    } catch (FormatException notJson) {
      return false;
    }
  }

  private static boolean isJsonAmongOthers(String range, Schema schema) {
    return range.equals("application/*+json")
        || (range.matches("(\\*|application)/\\*")
            && (schema.declares(Kind.OBJECT) || schema.declares(Kind.ARRAY)));
  }

  private static void noteOthers(Set<String> offered, Set<String> taken, Notes notes) {
    List<String> others =
        offered.stream().filter(type -> !taken.contains(type)).map(Text::quote).toList();
    if (!others.isEmpty()) {
      notes.refused("a body of the type " + String.join(" or ", others));
    } else if (taken.stream().anyMatch(type -> type.endsWith("*"))) {
      notes.refused("a body that is not JSON");
    }
  }

  RequestBody asValue() {
    return new RequestBody(Body.VALUE, contentType, schema, required, isFields);
  }

  /** Tells whether the body enters the action as the one member {@code body}. */
  boolean isWhole() {
    return reading == Body.VALUE || reading == Body.BYTES;
  }

  /** Returns the names in the body that the recipient compares with those outside it. */
  Set<String> names() {
    return reading == Body.BYTES && !isFields ? Set.of() : schema.members.names();
  }

  /** Tells whether every request has this member of the body, and not as null. */
  boolean alwaysHas(String name) {
    return required && schema.requires(name) && !schema.member(name).mayBe(Kind.NULL);
  }
}
