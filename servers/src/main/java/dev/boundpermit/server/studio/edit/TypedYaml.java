package dev.boundpermit.server.studio.edit;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.StringReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads a little YAML from a field, so that it is written into the file just as it was typed. */
final class TypedYaml {
  private static final int LONGEST = 20_000;

  private TypedYaml() {}

  /**
   * Returns the entries of a list, or a single entry. Each scalar keeps its spelling and its
   * quotes.
   */
  static List<Object> list(String text) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(LONGEST);
    options.setMaxAliasesForCollections(0);
    try {
      Node node = new Yaml(new SafeConstructor(options)).compose(new StringReader(text));
      Object value = node == null ? List.of() : value(node);
      return value instanceof List<?> list ? List.copyOf(list) : List.of(value);
    } catch (YAMLException e) {
      throw new FormatException(
          quote(text) + " is not a condition such as {at: country, one_of: [US, CA]}", e);
    }
  }

  /** A scalar as it was typed. {@link YamlOutput} writes it back in that way. */
  record Scalar(String text, Tag tag, DumperOptions.ScalarStyle style) {}

  private static Object value(Node node) {
    if (node instanceof SequenceNode sequence) {
      return sequence.getValue().stream().map(TypedYaml::value).toList();
    } else if (node instanceof ScalarNode scalar) {
      return new Scalar(scalar.getValue(), scalar.getTag(), scalar.getScalarStyle());
    }
    Map<Object, Object> members = new LinkedHashMap<>();
    for (NodeTuple member : ((MappingNode) node).getValue()) {
      if (members.put(value(member.getKeyNode()), value(member.getValueNode())) != null) {
        throw new FormatException(
            "a condition has the same name twice; write several as [{...}, {...}]");
      }
    }
    return members;
  }
}
