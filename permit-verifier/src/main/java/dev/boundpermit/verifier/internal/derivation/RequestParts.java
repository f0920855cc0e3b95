package dev.boundpermit.verifier.internal.derivation;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.action.ContentFields;
import dev.boundpermit.verifier.internal.action.FormFields;
import dev.boundpermit.verifier.internal.action.ListedHeaders;
import dev.boundpermit.verifier.internal.action.MethodOverride;
import dev.boundpermit.verifier.internal.context.RequestContent;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.trust.ActionType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The parts of a request from which every rule derives its action.
 *
 * @param parameters the path's variables, the single query parameters and the listed headers
 * @param lists the query parameters that may repeat
 * @param body the body, inflated
 */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, never compared.
public record RequestParts(
    Request request,
    TypeRouter.Match route,
    Map<String, String> parameters,
    Map<String, List<String>> lists,
    RequestContent content,
    byte[] body) {

  /** Throws a {@link FormatException} if the request has a part that its type does not take. */
  public static RequestParts read(
      Request request, TypeRouter.Match route, RequestContent content, RequestLimits limits) {
    ActionType type = route.type();
    MethodOverride.refuseFields(request);
    ContentFields.requireOneType(request);
    if (request.target().contains("#")) {
      throw new FormatException("the target has a #, at which a server may cut it");
    }
    requireBodyOfType(request, type);
    Map<String, String> parameters = new LinkedHashMap<>(route.variables());
    Map<String, List<String>> lists = new LinkedHashMap<>();
    for (Map.Entry<String, String> pair : FormFields.read("the query", request.query())) {
      String name = pair.getKey();
      if (type.queryLists().contains(name)) {
        lists.computeIfAbsent(name, unused -> new ArrayList<>()).add(pair.getValue());
      } else if (!type.query().contains(name)) {
        throw new FormatException("the type does not list the query parameter " + quote(name));
      } else if (parameters.put(name, pair.getValue()) != null) {
        throw new FormatException(
            "the name "
                + quote(name)
                + " is given twice; a parameter that may repeat belongs under query_lists");
      }
    }
    lists.replaceAll((name, values) -> List.copyOf(values));
    if (!type.headers().isEmpty()) {
      parameters.putAll(ListedHeaders.read(request, type.headers()));
    }
    byte[] body =
        type.body() == ActionType.Body.BYTES
            ? content.bytes()
            : ContentFields.decoded(request, content.bytes(), limits.bodyBytes());
    RequestParts parts = new RequestParts(request, route, parameters, lists, content, body);
    if (type.body() == ActionType.Body.BYTES) {
      BytesBody.check(parts);
    }
    return parts;
  }

  private static void requireBodyOfType(Request request, ActionType type) {
    if (type.body() == ActionType.Body.NONE && request.bodyLength() > 0) {
      throw new FormatException(
          "the request has a body, and its type takes none; if the service reads one, give the"
              + " type the setting body: json, form, value or bytes");
    }
    String demanded = type.contentType().orElse(null);
    if (demanded != null
        && request.bodyLength() > 0
        && !ContentFields.jsonType(request).equals(demanded)) {
      throw new FormatException("the type's body must have the Content-Type " + demanded);
    }
  }

  ActionType type() {
    return route.type();
  }

  /** Returns the names that the type lists, whether or not the request has them. */
  List<String> listedNames() {
    ActionType type = type();
    List<String> names = new ArrayList<>(type.query());
    names.addAll(type.queryLists());
    names.addAll(type.headers());
    return names;
  }

  /** Returns the names that the application reads from outside the body. */
  List<String> namesOutsideBody() {
    List<String> names = listedNames();
    names.addAll(route.variables().keySet());
    return names;
  }
}
