package dev.boundpermit.cli.openapi;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.StringReader;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Reads YAML into a JSON tree. OpenAPI asks for YAML 1.2, in which {@code NO} and {@code on} are
 * text, so the reader of trust and policies, which follows 1.1, would change an enum's values.
 */
final class YamlTree {
  private static final int MOST_VALUES = 5_000_000;

  /** SnakeYAML takes quadratic time on a long word. */
  private static final int LONGEST_LINE = 256 * 1024;

  /** Parsers disagree on a number with a leading zero, so it stays text and bounds nothing. */
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?((0|[1-9][0-9]*)(\\.[0-9]*)?|\\.[0-9]+)([eE][-+]?[0-9]{1,4})?");

  private int values;

  private YamlTree() {}

  static JsonNode read(String text) {
    if (text.lines().anyMatch(line -> line.length() > LONGEST_LINE)) {
      throw new FormatException(
          "a line of YAML is longer than "
              + LONGEST_LINE
              + " characters; if the file is JSON, give it a name that ends in .json");
    }
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Translation.MAX_BYTES);
    options.setNestingDepthLimit(Specification.DEEPEST);
    // What aliases come to is counted below.
    options.setMaxAliasesForCollections(MOST_VALUES);
    DumperOptions unused = new DumperOptions();
    try {
      Node root =
          new Yaml(
                  new SafeConstructor(options),
                  new Representer(unused),
                  unused,
                  options,
                  new Yaml12())
              .compose(new StringReader(text));
      return root == null ? NullNode.instance : new YamlTree().value(root, 1);
    } catch (MarkedYAMLException e) {
      throw new FormatException("not valid YAML: " + Text.shorten(e.getProblem()), e)
          .at("line " + (e.getProblemMark().getLine() + 1));
    } catch (YAMLException e) {
      throw new FormatException(
          "not valid YAML: " + Text.shorten(Objects.toString(e.getMessage())), e);
    }
  }

  private JsonNode value(Node node, int depth) {
    if (++values > MOST_VALUES || depth > Specification.DEEPEST) {
      throw fault(
          node,
          "with its aliases written out, the file has more than %d values or is nested deeper than %d"
              .formatted(MOST_VALUES, Specification.DEEPEST));
    } else if (node instanceof MappingNode mapping) {
      return object(mapping, depth);
    } else if (node instanceof SequenceNode sequence) {
      ArrayNode array = JsonNodeFactory.instance.arrayNode(sequence.getValue().size());
      sequence.getValue().forEach(element -> array.add(value(element, depth + 1)));
      return array;
    }
    return scalar((ScalarNode) node);
  }

  private ObjectNode object(MappingNode mapping, int depth) {
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    List<JsonNode> merged = new ArrayList<>();
    for (NodeTuple member : mapping.getValue()) {
      JsonNode value = value(member.getValueNode(), depth + 1);
      if (!(member.getKeyNode() instanceof ScalarNode name)) {
        throw fault(member.getKeyNode(), "a name must be text; put it in quotes");
      } else if (name.getTag().equals(Tag.MERGE)) {
        (value.isArray() ? value : List.of(value)).forEach(merged::add);
      } else if (object.replace(name.getValue(), value) != null) {
        throw fault(name, quote(name.getValue()) + " is given twice");
      }
    }
    for (JsonNode source : merged) {
      if (!source.isObject()) {
        throw fault(mapping, "<< takes a mapping, or a list of them");
      }
      source.properties().forEach(member -> object.putIfAbsent(member.getKey(), member.getValue()));
    }
    return object;
  }

  private static JsonNode scalar(ScalarNode node) {
    Tag tag = node.getTag();
    String text = node.getValue();
    if (!tag.startsWith(Tag.PREFIX)) {
      throw fault(node, "the tag " + quote(tag.getValue()) + " is not supported");
    } else if (tag.equals(Tag.NULL)) {
      return NullNode.instance;
    } else if (tag.equals(Tag.BOOL)) {
      return BooleanNode.valueOf(Boolean.parseBoolean(text));
    }
    return (tag.equals(Tag.FLOAT) || tag.equals(Tag.INT))
            && text.length() < 1000
            && NUMBER.matcher(text).matches()
        ? DecimalNode.valueOf(new BigDecimal(text))
        : TextNode.valueOf(text);
  }

  private static FormatException fault(Node node, String cause) {
    return new FormatException(cause).at("line " + (node.getStartMark().getLine() + 1));
  }

  /** Tells what a value without quotes is. Merges are not in 1.2, but are widely used. */
  private static final class Yaml12 extends Resolver {
    @Override
    protected void addImplicitResolvers() {
      addImplicitResolver(Tag.BOOL, Pattern.compile("true|True|TRUE|false|False|FALSE"), "tTfF");
      addImplicitResolver(Tag.FLOAT, NUMBER, "-+0123456789.");
      addImplicitResolver(Tag.MERGE, MERGE, "<");
      addImplicitResolver(Tag.NULL, NULL, "~nN\0");
      addImplicitResolver(Tag.NULL, EMPTY, null);
    }
  }
}
