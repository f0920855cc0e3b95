package dev.boundpermit.cli.openapi;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the operations of a file, and gives each its name and its whole path. */
record OperationReader(Specification specification, String audience, @Nullable String basePath) {
  /** About as many as fit into a policy file with no bounds. */
  private static final int MOST_OPERATIONS = 5000;

  private static final int LONGEST_NAME = 200;
  private static final int LONGEST_PATH = 2000;
  private static final Set<String> METHODS =
      Set.of("get", "put", "post", "delete", "options", "head", "patch", "trace");
  private static final Set<String> OTHER_FIELDS =
      Set.of("$ref", "summary", "description", "servers", "parameters");
  private static final Pattern VARIABLE = Pattern.compile("\\{([^{}]+)}");

  /** A scheme and a host, or a host or a variable that stands where they should. */
  private static final Pattern ORIGIN =
      Pattern.compile("^([^/]*//[^/]*|[^/.][^/]*[.:][a-zA-Z][^/]*|[^/]*:\\d+|\\{[^/]*)");

  private record Entry(String method, String path, JsonNode item, JsonNode node) {
    String id() {
      return node.hasNonNull("operationId") ? node.path("operationId").asText() : "";
    }
  }

  List<Operation> read() {
    List<Entry> entries = new ArrayList<>();
    for (Map.Entry<String, JsonNode> path : specification.root().path("paths").properties()) {
      try {
        if (!path.getKey().startsWith("x-")) {
          addEntries(path.getKey(), path.getValue(), entries);
        }
      } catch (FormatException e) {
        // Its methods are unknown, so nothing could keep other permits away from its handlers.
        throw e.at("the path " + quote(path.getKey()));
      }
    }
    if (entries.isEmpty()) {
      throw new FormatException("it has no operation under \"paths\"");
    } else if (entries.size() > MOST_OPERATIONS) {
      throw new FormatException(
          "it has %d operations, and the command takes at most %d; split the API"
              .formatted(entries.size(), MOST_OPERATIONS));
    }
    Set<String> ids = entries.stream().map(Entry::id).collect(Collectors.toSet());
    Set<String> taken = new HashSet<>();
    return entries.stream().map(entry -> operation(entry, ids, taken)).toList();
  }

  private void addEntries(String path, JsonNode written, List<Entry> entries) {
    ObjectNode item = JsonNodeFactory.instance.objectNode();
    for (JsonNode part : specification.chain(written)) {
      if (!part.isObject() && !part.isNull()) {
        throw new FormatException("it is not an object");
      }
      for (Map.Entry<String, JsonNode> field : part.properties()) {
        String name = field.getKey();
        JsonNode nearer = item.putIfAbsent(name, field.getValue());
        if (nearer != null
            && !nearer.equals(field.getValue())
            && (METHODS.contains(name) || name.matches("parameters|servers"))) {
          throw new FormatException(
              quote(name)
                  + " is both beside its $ref and behind it, and OpenAPI does not say which counts");
        }
      }
    }
    for (Map.Entry<String, JsonNode> field : item.properties()) {
      String name = field.getKey();
      if (METHODS.contains(name)) {
        entries.add(new Entry(name.toUpperCase(Locale.ROOT), path, item, field.getValue()));
      } else if (!OTHER_FIELDS.contains(name) && !name.startsWith("x-")) {
        throw new FormatException(
            quote(name)
                + " is neither a method in lower case, such as get, nor another field of a path");
      }
    }
  }

  private Operation operation(Entry entry, Set<String> ids, Set<String> taken) {
    Notes notes = new Notes();
    String id = entry.id();
    String plain = plain(id);
    String stem =
        plain.isEmpty()
            ? plain(Text.lowerAscii(entry.method) + entry.path.replace('/', ' '))
            : plain;
    String name = stem;
    // A name that is made up never takes another operation's id.
    for (int n = 2; (!name.equals(id) && ids.contains(name)) || !taken.add(name); n++) {
      name = stem + '-' + n;
    }
    if (!name.equals(id) && !id.isEmpty()) {
      notes.remark(
          "renamed, since the operationId "
              + quote(id)
              + (stem.equals(id) ? " is given twice" : " is not a plain name"));
    }
    String base =
        (basePath == null ? serverPath(entry, notes) : basePath).replaceAll("^/+|/+$", "");
    String path =
        (base.isEmpty() ? "" : '/' + base) + (entry.path.startsWith("/") ? "" : "/") + entry.path;
    if (path.length() > LONGEST_PATH) {
      throw new FormatException(
          "the path " + quote(path) + " is longer than " + LONGEST_PATH + " characters");
    }
    return new Operation(
        name, entry.method, entry.path, PathTemplate.parse(path), entry.item, entry.node, notes);
  }

  private static String plain(String id) {
    return id.substring(0, Math.min(id.length(), LONGEST_NAME))
        .replaceAll("[^A-Za-z0-9_./-]+", "-")
        .replaceAll("^[./-]+|-+$", "");
  }

  private String serverPath(Entry entry, Notes notes) {
    List<String> urls =
        Stream.of(entry.node, entry.item, specification.root())
            .map(owner -> Specification.list(owner, "servers"))
            .filter(servers -> !servers.isEmpty())
            .limit(1)
            .flatMap(List::stream)
            .map(OperationReader::withDefaults)
            .toList();
    String origin = audience.replaceFirst("/+$", "") + '/';
    String path =
        pathOf(
            Stream.concat(
                    urls.stream().filter(url -> (url + '/').startsWith(origin)), urls.stream())
                .findFirst()
                .orElse(""));
    if (urls.stream().anyMatch(url -> !pathOf(url).equals(path))) {
      notes.remark("its servers have different paths, and its route is under " + quote('/' + path));
    }
    return path;
  }

  private static String pathOf(String url) {
    return ORIGIN.matcher(url.strip()).replaceFirst("").replaceAll("^\\.?/+|^\\.$|/+$", "");
  }

  /** A variable with no default stays, and becomes a variable of the route. */
  private static String withDefaults(JsonNode server) {
    String url = server.path("url").asText();
    if (url.length() > LONGEST_PATH) {
      throw new FormatException(
          "the server " + quote(url) + " is longer than " + LONGEST_PATH + " characters");
    }
    return VARIABLE
        .matcher(url)
        .replaceAll(
            variable ->
                Matcher.quoteReplacement(
                    server
                        .path("variables")
                        .path(variable.group(1))
                        .path("default")
                        .asText(variable.group())));
  }
}
