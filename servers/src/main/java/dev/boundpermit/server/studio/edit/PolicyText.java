package dev.boundpermit.server.studio.edit;

import static dev.boundpermit.server.studio.edit.YamlNodes.children;
import static dev.boundpermit.server.studio.edit.YamlNodes.hasAlias;
import static dev.boundpermit.server.studio.edit.YamlNodes.isFlow;
import static dev.boundpermit.server.studio.edit.YamlNodes.member;
import static dev.boundpermit.server.studio.edit.YamlNodes.needsYaml;
import static dev.boundpermit.server.studio.edit.YamlNodes.nodeOf;
import static dev.boundpermit.server.studio.edit.YamlNodes.parser;
import static dev.boundpermit.server.studio.edit.YamlNodes.valuesOf;
import static dev.boundpermit.server.studio.edit.YamlNodes.withoutAliases;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * The text of a valid policy file. Each change replaces only the characters of one setting or one
 * rule, and moves the comments inside a replaced setting to just before it. A change after which
 * the text says anything else than was meant is refused. Immutable.
 */
public record PolicyText(String text) {
  private static final String POLICIES = "policies";
  private static final Pattern LAST_COMMA = Pattern.compile("(?:\\s++|#.*+)*+,");

  /** Sets one setting of a rule, or takes it out if the value is null. */
  PolicyText withSetting(String type, String setting, @Nullable Object value) {
    MappingNode root = root();
    return withSetting(root, rule(rules(root), type), setting, value);
  }

  /** Returns what is at a path of names and positions inside a rule, or null. */
  @Nullable Node at(String type, List<Object> path) {
    Node node = rule(rules(root()), type);
    for (Object step : path) {
      if (node instanceof MappingNode owner && step instanceof String name) {
        node = member(owner, name).map(NodeTuple::getValueNode).orElse(null);
      } else {
        node =
            node instanceof SequenceNode list && step instanceof Integer place
                ? list.getValue().get(place)
                : null;
      }
    }
    return node;
  }

  /** Does the same for a setting of the top level. */
  PolicyText withSetting(String setting, @Nullable Object value) {
    MappingNode root = root();
    return withSetting(root, root, setting, value);
  }

  private PolicyText withSetting(
      MappingNode root, MappingNode owner, String setting, @Nullable Object value) {
    PolicyText changed = put(owner, setting, value);
    member(owner, setting).ifPresent(owner.getValue()::remove);
    if (value != null) {
      owner.getValue().add(new NodeTuple(nodeOf(setting), nodeOf(value)));
    }
    return changed.saying(root);
  }

  PolicyText withRule(Map<String, Object> rule) {
    MappingNode root = root();
    PolicyText changed = appended(rules(root), rule);
    rules(root).getValue().add(nodeOf(rule));
    return changed.saying(root);
  }

  public PolicyText withoutRule(String type) {
    MappingNode root = root();
    MappingNode rule = rule(rules(root), type);
    PolicyText changed = removed(rules(root), rule);
    rules(root).getValue().remove(rule);
    return changed.saying(root);
  }

  /** Returns this text if it parses to these values. */
  private PolicyText saying(Node meant) {
    String refusal = "this part of the file is laid out unusually, so change it in the editor";
    try {
      if (valuesOf(root()).equals(valuesOf(meant))) {
        return this;
      }
    } catch (YAMLException e) {
      throw new FormatException(refusal, e);
    }
    throw new FormatException(refusal);
  }

  PolicyText appended(SequenceNode rules, Map<String, Object> rule) {
    if (rules.getValue().isEmpty()) {
      return put(root(), POLICIES, List.of(rule));
    }
    Node last = rules.getValue().get(rules.getValue().size() - 1);
    if (isFlow(rules)) {
      int end = end(withoutAliases(last));
      return replaced(end, end, ", " + YamlOutput.inline(rule));
    }
    int at = hasAlias(last) ? beforeSpace(index(rules.getEndMark())) : endOfLine(end(last));
    int column = rules.getStartMark().getColumn();
    return replaced(
        at,
        at,
        (rule.containsKey("action_type") ? "\n\n" : "\n")
            + " ".repeat(column)
            + "- "
            + indented(YamlOutput.block(rule), column + 2));
  }

  PolicyText removed(SequenceNode rules, MappingNode rule) {
    int place = rules.getValue().indexOf(rule);
    if (isFlow(rules)) {
      return withoutFlowEntry(rules.getValue(), rules.getValue(), place);
    }
    int dash = text.lastIndexOf('-', index(rule.getStartMark()) - 1);
    PolicyText without =
        replaced(Math.max(0, text.lastIndexOf('\n', dash)), endOfLine(end(rule)), "");
    if (rules.getValue().size() > 1) {
      return without;
    }
    int colon = text.indexOf(':', end(member(root(), POLICIES).orElseThrow().getKeyNode())) + 1;
    return without.replaced(colon, colon, " []");
  }

  PolicyText put(MappingNode owner, String name, @Nullable Object value) {
    if (member(owner, "<<").isPresent()) {
      throw needsYaml();
    }
    List<NodeTuple> members = owner.getValue();
    NodeTuple member = member(owner, name).orElse(null);
    int column =
        Objects.requireNonNullElse(member, members.get(0)).getKeyNode().getStartMark().getColumn();
    String lineBreak = '\n' + " ".repeat(column);
    String spelled = "";
    if (value != null) {
      spelled =
          isFlow(owner)
              ? YamlOutput.inline(name) + ": " + YamlOutput.inline(value)
              : indented(YamlOutput.block(Map.of(name, value)), column);
    }
    if (member == null) {
      int end = end(withoutAliases(members.get(members.size() - 1).getValueNode()));
      int at = isFlow(owner) ? end : endOfLine(end);
      return value == null ? this : replaced(at, at, (isFlow(owner) ? ", " : lineBreak) + spelled);
    } else if (value == null && isFlow(owner)) {
      return withoutFlowEntry(
          members.stream().map(NodeTuple::getKeyNode).toList(),
          members.stream().map(NodeTuple::getValueNode).toList(),
          members.indexOf(member));
    }
    int start = index(member.getKeyNode().getStartMark());
    int end = end(withoutAliases(member.getValueNode()));
    String kept = comments(start, end, lineBreak) + spelled;
    int lineStart = text.lastIndexOf('\n', start);
    boolean leavesEmptyLine =
        kept.isEmpty()
            && (text.substring(lineStart + 1, start) + text.substring(end, endOfLine(end)))
                .isBlank();
    return leavesEmptyLine
        ? replaced(Math.max(0, lineStart), endOfLine(end), "")
        : replaced(start, end, kept);
  }

  /** Takes an entry out of braces or brackets, with one of the commas beside it. */
  private PolicyText withoutFlowEntry(List<Node> starts, List<Node> ends, int place) {
    int start =
        place > 0 ? end(withoutAliases(ends.get(place - 1))) : index(starts.get(0).getStartMark());
    int end =
        place == 0 && starts.size() > 1
            ? index(withoutAliases(starts.get(1)).getStartMark())
            : end(ends.get(place));
    Matcher comma = LAST_COMMA.matcher(text).region(end, text.length());
    end = starts.size() == 1 && comma.lookingAt() ? comma.end() : end;
    String comments =
        comments(start, end, "\n" + " ".repeat(starts.get(0).getStartMark().getColumn()));
    return replaced(start, end, comments.isEmpty() ? "" : ' ' + comments);
  }

  private String comments(int start, int end, String lineBreak) {
    StringBuilder comments = new StringBuilder();
    Deque<int[]> scalars = new ArrayDeque<>();
    int first = text.codePointCount(0, start);
    int last = text.codePointCount(0, end);
    for (Event event : parser().parse(new StringReader(text))) {
      if (event.is(Event.ID.Scalar)
          && event.getEndMark().getIndex() > first
          && event.getStartMark().getIndex() < last) {
        scalars.add(new int[] {index(event.getStartMark()), index(event.getEndMark())});
      }
    }
    // Between the scalars there is only punctuation, so a number sign there starts a comment.
    for (int at = text.indexOf('#', start); at >= 0 && at < end; at = text.indexOf('#', at + 1)) {
      int sign = at;
      if (scalars.stream().noneMatch(scalar -> scalar[0] <= sign && sign < scalar[1])) {
        at = endOfLine(sign);
        comments.append(text, sign, at).append(lineBreak);
      }
    }
    return comments.toString();
  }

  private MappingNode root() {
    return (MappingNode) parser().compose(new StringReader(text));
  }

  private static SequenceNode rules(MappingNode root) {
    if (member(root, POLICIES).map(NodeTuple::getValueNode).orElse(null)
            instanceof SequenceNode rules
        && rules.getAnchor() == null) {
      return rules;
    }
    throw needsYaml();
  }

  private static MappingNode rule(SequenceNode rules, String type) {
    for (Node entry : rules.getValue()) {
      if (entry instanceof MappingNode rule
          && member(rule, "action_type").map(NodeTuple::getValueNode).orElse(null)
              instanceof ScalarNode name
          && name.getValue().equals(type)) {
        return withoutAliases(rule);
      }
    }
    throw needsYaml();
  }

  /** The parser ends a block only where the next one starts, which is after that one's comments. */
  private int end(Node node) {
    List<Node> children = children(node);
    return isFlow(node) || children.isEmpty()
        ? beforeSpace(index(node.getEndMark()))
        : end(children.get(children.size() - 1));
  }

  private int beforeSpace(int index) {
    return text.substring(0, index).stripTrailing().length();
  }

  private int endOfLine(int index) {
    int end = text.indexOf('\n', index);
    return end < 0 ? text.length() : end;
  }

  private int index(Mark mark) {
    return text.offsetByCodePoints(0, mark.getIndex());
  }

  private static String indented(String lines, int column) {
    return lines.replace("\n", '\n' + " ".repeat(column));
  }

  private PolicyText replaced(int start, int end, String with) {
    return new PolicyText(text.substring(0, start) + with + text.substring(end));
  }
}
