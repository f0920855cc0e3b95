package dev.boundpermit.server.studio.edit;

import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.representer.Representer;

/** Spells values as YAML that a person would write. */
final class YamlOutput {
  private YamlOutput() {}

  /** Returns it on one line. */
  static String inline(Object value) {
    String list = dumper(DumperOptions.FlowStyle.FLOW).dump(List.of(value)).strip();
    return list.substring(1, list.length() - 1);
  }

  /** Returns one setting for each line, and those of each policy too. */
  static String block(Map<String, ?> settings) {
    Yaml yaml = dumper(DumperOptions.FlowStyle.AUTO);
    MappingNode node = (MappingNode) yaml.represent(settings);
    node.setFlowStyle(DumperOptions.FlowStyle.BLOCK);
    for (NodeTuple setting : node.getValue()) {
      if (setting.getKeyNode() instanceof ScalarNode key
          && key.getValue().equals("policies")
          && setting.getValueNode() instanceof SequenceNode rules) {
        rules
            .getValue()
            .forEach(rule -> ((MappingNode) rule).setFlowStyle(DumperOptions.FlowStyle.BLOCK));
      }
    }
    StringWriter text = new StringWriter();
    yaml.serialize(node, text);
    return text.toString().stripTrailing();
  }

  private static Yaml dumper(DumperOptions.FlowStyle style) {
    DumperOptions options = new DumperOptions();
    options.setDefaultFlowStyle(style);
    options.setSplitLines(false);
    options.setWidth(Integer.MAX_VALUE);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    options.setDereferenceAliases(true);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    return new Yaml(new KeepingScalars(options), options);
  }

  private static final class KeepingScalars extends Representer {
    KeepingScalars(DumperOptions options) {
      super(options);
      representers.put(
          TypedYaml.Scalar.class,
          value -> {
            TypedYaml.Scalar typed = (TypedYaml.Scalar) value;
            return representScalar(typed.tag(), typed.text(), typed.style());
          });
    }
  }
}
