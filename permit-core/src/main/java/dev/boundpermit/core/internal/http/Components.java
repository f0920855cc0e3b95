package dev.boundpermit.core.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldParser;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The values of one request's components, RFC 9421 sections 2.1 and 2.2. */
final class Components {
  private static final Set<String> FIELD_PARAMETERS = Set.of("sf", "key", "bs");
  private static final Set<String> KNOWN_DICTIONARIES =
      Set.of(
          "accept-signature",
          "content-digest",
          "priority",
          "repr-digest",
          "signature",
          "signature-input",
          "want-content-digest",
          "want-repr-digest");

  private final Request request;
  private final String absentQuery;

  // A signature may name a thousand members of one field or query; each is parsed once.
  private final Map<String, Map<String, Member>> dictionaries = new HashMap<>();
  private @Nullable Map<String, List<String>> queryParameters;

  Components(Request request, String absentQuery) {
    this.request = request;
    this.absentQuery = absentQuery;
  }

  String value(String name, Map<String, BareItem> parameters) {
    if (name.equals("@query-param")) {
      return queryParameter(parameters);
    }
    if (!name.startsWith("@")) {
      return field(name, parameters);
    }
    if (!parameters.isEmpty()) {
      throw new FormatException("it takes no parameters");
    }
    return switch (name) {
      case "@method" -> request.method();
      case "@scheme" -> request.scheme();
      case "@authority" -> authority();
      case "@target-uri" -> request.scheme() + "://" + authority() + request.target();
      case "@request-target" -> request.target();
      case "@path" -> request.path().isEmpty() ? "/" : request.path();
      case "@query" -> request.query().isEmpty() ? absentQuery : "?" + request.query();
      default -> throw new FormatException("a request has no such component");
    };
  }

  private String authority() {
    String authority = Text.lowerAscii(request.authority());
    int colon = authority.lastIndexOf(':');
    String port = authority.substring(colon + 1);
    boolean isDefault =
        port.isEmpty()
            || (port.equals("443") && request.scheme().equals("https"))
            || (port.equals("80") && request.scheme().equals("http"));
    return colon >= 0 && isDefault ? authority.substring(0, colon) : authority;
  }

  private String queryParameter(Map<String, BareItem> parameters) {
    if (parameters.size() != 1 || !(parameters.get("name") instanceof BareItem.Str name)) {
      throw new FormatException("it takes one parameter, a string called name");
    }
    if (queryParameters == null) {
      queryParameters = new HashMap<>();
      for (Map.Entry<String, String> pair : PercentDecoding.pairs(request.query())) {
        queryParameters
            .computeIfAbsent(encode(pair.getKey()), unused -> new ArrayList<>())
            .add(encode(pair.getValue()));
      }
    }
    List<String> values = queryParameters.getOrDefault(name.value(), List.of());
    if (values.size() != 1) {
      throw new FormatException("the query has it " + values.size() + " times, not once");
    }
    return values.get(0);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private String field(String name, Map<String, BareItem> parameters) {
    List<String> lines = request.headers(name);
    if (lines.isEmpty() || !name.equals(Text.lowerAscii(name))) {
      throw new FormatException("the request has no field of that lower-case name");
    }
    parameters.forEach(
        (parameter, value) -> {
          boolean wellTyped =
              parameter.equals("key") ? value instanceof BareItem.Str : value.equals(BareItem.TRUE);
          if (!FIELD_PARAMETERS.contains(parameter) || !wellTyped) {
            throw new FormatException("a field's parameters are sf, bs, and key with a string");
          }
        });
    if (parameters.containsKey("bs")) {
      if (parameters.size() > 1) {
        throw new FormatException("bs goes with neither sf nor key");
      }
      return FieldSerializer.list(lines.stream().map(Components::wrapped).toList());
    }
    if (parameters.get("key") instanceof BareItem.Str key) {
      Member member = dictionary(name).get(key.value());
      if (member == null) {
        throw new FormatException("the field has no such member");
      }
      return FieldSerializer.member(member);
    }
    return parameters.containsKey("sf") ? strict(name) : Binding.field(request, name);
  }

  private static Member wrapped(String line) {
    if (!ISO_8859_1.newEncoder().canEncode(line)) {
      throw new FormatException("the field's value is not one character for each byte");
    }
    return Member.Item.of(BareItem.Bytes.of(line.getBytes(ISO_8859_1)));
  }

  /**
   * An item is written like a list of one, and text that is both a list and a dictionary is written
   * alike unless a key repeats. So a field of unknown type is read as a list if it is one.
   */
  private String strict(String name) {
    if (KNOWN_DICTIONARIES.contains(name)) {
      return FieldSerializer.dictionary(dictionary(name));
    }
    try {
      return FieldSerializer.list(FieldParser.list(Binding.field(request, name)));
    } catch (FormatException notAList) {
      return FieldSerializer.dictionary(dictionary(name));
    }
  }

  private Map<String, Member> dictionary(String name) {
    return dictionaries.computeIfAbsent(
        name, unused -> FieldParser.dictionary(Binding.field(request, name)));
  }
}
