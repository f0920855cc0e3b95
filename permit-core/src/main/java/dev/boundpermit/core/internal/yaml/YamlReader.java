package dev.boundpermit.core.internal.yaml;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.YamlSlips;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;

/** Reads one YAML 1.1 document into settings. It constructs no object that the file names. */
public final class YamlReader {
  private static final int MOST_VALUES = 300_000;
  private static final Pattern CURLY_QUOTE = Pattern.compile("[\\u2018-\\u201f]");

  private static final String SYNTAX_ADVICE =
      "; check the indentation, and the space after each colon, here and just above";

  private final YamlDialect dialect;
  private int values;

  private YamlReader(YamlDialect dialect) {
    this.dialect = dialect;
  }

  public static Setting read(String saved, int maxSize, YamlDialect dialect) {
    String text = ByteOrderMark.strip(saved);
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(maxSize);
    options.setNestingDepthLimit(JsonLimits.DEFAULT.depth());
    // What aliases come to is counted below.
    options.setMaxAliasesForCollections(MOST_VALUES);
    try {
      Yaml yaml = new Yaml(options);
      if (!dialect.allowsAliasesAndTags()) {
        yaml.parse(new StringReader(text)).forEach(YamlReader::refuseAliasOrTag);
      }
      Iterator<Node> documents = yaml.composeAll(new StringReader(text)).iterator();
      if (!documents.hasNext()) {
        throw new FormatException("there are no settings in it");
      }
      Node root = documents.next();
      if (documents.hasNext()) {
        throw Setting.fault(
            "", line(documents.next()), "there is a second document after the first");
      }
      return new YamlReader(dialect).setting(root, "", line(root), 1);
    } catch (MarkedYAMLException e) {
      String context =
          e.getContextMark() == null
              ? ""
              : ", " + e.getContext() + " from line " + (e.getContextMark().getLine() + 1);
      throw oddSpace(text, e.getProblemMark().getLine() + 1)
          .orElseGet(
              () ->
                  invalid(e.getProblem() + context + SYNTAX_ADVICE)
                      .at("line " + (e.getProblemMark().getLine() + 1)));
    } catch (ReaderException e) {
      throw invalid("there is a control character")
          .at("line " + text.substring(0, text.indexOf(e.getCodePoint()) + 1).lines().count());
    } catch (YAMLException e) {
      throw invalid(Objects.toString(e.getMessage()));
    }
  }

  private static void refuseAliasOrTag(Event event) {
    if (event instanceof AliasEvent
        || (event instanceof ScalarEvent scalar && scalar.getTag() != null)
        || (event instanceof CollectionStartEvent collection && collection.getTag() != null)) {
      throw Setting.fault(
          "",
          event.getStartMark().getLine() + 1,
          "YAML aliases and tags are not supported; write the value out");
    }
  }

  private Setting setting(Node node, String path, int line, int depth) {
    count(line, depth);
    if (node instanceof MappingNode) {
      Map<String, Setting> members = new LinkedHashMap<>();
      members(node, path, depth)
          .forEach(
              (name, member) -> {
                Node value = member.getValueNode();
                Setting setting =
                    setting(
                        value, dialect.pathOf(path, name), line(member.getKeyNode()), depth + 1);
                if (!value.getTag().equals(Tag.NULL) || dialect.keepsNull(path, name)) {
                  members.put(name, setting);
                }
              });
      return new Setting(path, line, null, members, null);
    } else if (node instanceof SequenceNode sequence) {
      List<Setting> elements = new ArrayList<>();
      for (Node element : sequence.getValue()) {
        elements.add(
            setting(element, path + '[' + elements.size() + ']', line(element), depth + 1));
      }
      return new Setting(path, line, null, null, elements);
    }
    ScalarNode value = (ScalarNode) node;
    typingSlip(value)
        .or(
            () ->
                value.isPlain()
                    ? dialect.slipWithoutQuotes(path, value.getValue())
                    : Optional.empty())
        .ifPresent(slip -> dialect.refuses(Setting.fault(path, line, slip)));
    return new Setting(path, line, scalar(value, path, line), null, null);
  }

  /** A mapping's own members win over merged ones, and an earlier merge over a later. */
  private Map<String, NodeTuple> members(Node node, String path, int depth) {
    if (!(node instanceof MappingNode mapping)) {
      throw Setting.fault(path, line(node), "<< takes a mapping, or a list of them");
    }
    Map<String, NodeTuple> members = new LinkedHashMap<>();
    List<Node> merged = new ArrayList<>();
    for (NodeTuple member : mapping.getValue()) {
      int line = line(member.getKeyNode());
      count(line, depth);
      if (!(member.getKeyNode() instanceof ScalarNode name)) {
        throw Setting.fault(path, line, "a name must be text");
      } else if (name.getTag().equals(Tag.MERGE) && dialect.allowsAliasesAndTags()) {
        merged.addAll(
            member.getValueNode() instanceof SequenceNode list
                ? list.getValue()
                : List.of(member.getValueNode()));
      } else if (!isRefused(name, member.getValueNode(), path)
          && members.put(name.getValue(), member) != null) {
        throw Setting.fault(path, line, quote(name.getValue()) + " is given twice");
      }
    }
    for (Node source : merged) {
      count(line(source), depth);
      members(source, path, depth + 1).forEach(members::putIfAbsent);
    }
    return members;
  }

  private boolean isRefused(ScalarNode name, Node value, String path) {
    if (typingSlip(name).isEmpty() && !isBlank(value)) {
      return false;
    }
    String cause =
        typingSlip(name)
            .or(() -> YamlSlips.inName(name.getValue()))
            .orElse(
                "it has no value; give it one or remove it"
                    + (dialect.keepsNull(path, name.getValue())
                        ? ""
                        : ", or write null to leave it out"));
    return dialect.refuses(Setting.fault(dialect.pathOf(path, name.getValue()), line(name), cause));
  }

  /** In {@code {a:1}} and {@code {a: 1,000}}, YAML finds a name with nothing after it. */
  private static boolean isBlank(Node value) {
    return value.getTag().equals(Tag.NULL)
        && value instanceof ScalarNode scalar
        && scalar.getValue().isEmpty();
  }

  /** In quotes, any character may be meant. */
  private static Optional<String> typingSlip(ScalarNode node) {
    if (!node.isPlain()) {
      return Optional.empty();
    }
    return CURLY_QUOTE.matcher(node.getValue()).lookingAt()
        ? Optional.of(
            "it starts with a curly quote, which YAML reads as text; type ' or \" instead")
        : YamlSlips.oddSpaceIn(node.getValue());
  }

  /** An odd space in a line's indentation upsets the parser on that line or the next. */
  private static Optional<FormatException> oddSpace(String text, int failedLine) {
    List<String> lines = text.lines().limit(failedLine).toList();
    for (int i = Math.max(0, failedLine - 2); i < lines.size(); i++) {
      Optional<String> slip = YamlSlips.oddSpaceIn(lines.get(i));
      if (slip.isPresent()) {
        return Optional.of(Setting.fault("", i + 1, "not valid YAML: " + slip.get()));
      }
    }
    return Optional.empty();
  }

  private void count(int line, int depth) {
    if ((dialect.allowsAliasesAndTags() && ++values > MOST_VALUES)
        || depth > JsonLimits.DEFAULT.depth()) {
      throw Setting.fault(
          "", line, "with its aliases written out, the file is too large or too deep");
    }
  }

  private @Nullable Object scalar(ScalarNode node, String path, int line) {
    Tag tag = node.getTag();
    String text = node.getValue();
    if (tag.equals(Tag.INT) || tag.equals(Tag.FLOAT)) {
      try {
        return dialect.number(text);
      } catch (FormatException e) {
        throw Setting.fault(
            path,
            line,
            quote(text) + " is not a plain decimal number; if it is text, put it in quotes");
      }
    } else if (tag.equals(Tag.BOOL)) {
      return dialect.bool(text);
    } else if (tag.equals(Tag.STR) || tag.equals(Tag.TIMESTAMP) || tag.equals(Tag.MERGE)) {
      return text;
    } else if (tag.equals(Tag.NULL)) {
      return null;
    }
    throw Setting.fault(path, line, "YAML's tags are not supported");
  }

  private static int line(Node node) {
    return node.getStartMark().getLine() + 1;
  }

  private static FormatException invalid(String cause) {
    return new FormatException("not valid YAML: " + Text.printable(Text.shorten(cause)));
  }
}
