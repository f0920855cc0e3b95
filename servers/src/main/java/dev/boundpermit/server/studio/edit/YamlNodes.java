package dev.boundpermit.server.studio.edit;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.StringReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.nodes.CollectionNode;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Reads the nodes that the YAML parser makes of a text. */
final class YamlNodes {
  private YamlNodes() {}

  static Yaml parser() {
    LoaderOptions options = new LoaderOptions();
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    return new Yaml(new SafeConstructor(options));
  }

  static Optional<NodeTuple> member(MappingNode owner, String name) {
    return owner.getValue().stream()
        .filter(
            member -> member.getKeyNode() instanceof ScalarNode key && key.getValue().equals(name))
        .findFirst();
  }

  /** An alias has the place of its anchor, and a change to either would change both. */
  static <T extends Node> T withoutAliases(T node) {
    if (hasAlias(node)) {
      throw needsYaml();
    }
    return node;
  }

  static boolean hasAlias(Node node) {
    return node.getAnchor() != null || children(node).stream().anyMatch(YamlNodes::hasAlias);
  }

  static FormatException needsYaml() {
    return new FormatException(
        "this part of the file uses YAML's anchors or merges, so change it in the editor");
  }

  static List<Node> children(Node node) {
    if (node instanceof MappingNode mapping) {
      return mapping.getValue().stream()
          .flatMap(member -> Stream.of(member.getKeyNode(), member.getValueNode()))
          .toList();
    }
    return node instanceof SequenceNode sequence ? sequence.getValue() : List.of();
  }

  static boolean isFlow(Node node) {
    return node instanceof CollectionNode<?> collection
        && collection.getFlowStyle() == DumperOptions.FlowStyle.FLOW;
  }

  static Node nodeOf(Object value) {
    return parser().compose(new StringReader(YamlOutput.inline(value)));
  }

  /** Returns what a node says, whatever its layout and the order of its members. */
  static Object valuesOf(Node node) {
    if (node instanceof ScalarNode scalar) {
      return Map.entry(scalar.getTag(), scalar.getValue());
    } else if (node instanceof MappingNode mapping) {
      Map<Object, Object> members = new HashMap<>();
      mapping
          .getValue()
          .forEach(
              member ->
                  members.put(valuesOf(member.getKeyNode()), valuesOf(member.getValueNode())));
      return members;
    }
    return children(node).stream().map(YamlNodes::valuesOf).toList();
  }
}
