package dev.boundpermit.verifier.trust;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.YamlSlips;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads JSON, or the part of YAML that means what it shows, into settings with their places. */
final class SettingsReader {
  /** The most that the YAML parser reads. */
  static final int MAX_SIZE = 3 * 1024 * 1024;

  private static final Pattern PLAIN_NAME = Pattern.compile("\\w{1,40}");
  private static final Pattern YAML_PLACE =
      Pattern.compile("(?s).*\n in '\\w+', (line \\d+, column \\d+):\n.*");

  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\t\\r\\n\\x85]]");

  private final JsonParser parser;

  private SettingsReader(JsonParser parser) {
    this.parser = parser;
  }

  static Setting json(String text) {
    return read(new JsonFactory(), text);
  }

  static Setting yaml(String text) {
    // Otherwise Norway's code, NO, would be false.
    // The parser checks characters a block at a time, and would name the block's first line.
    Matcher control = CONTROL.matcher(text);
    if (control.find()) {
      throw new FormatException("not valid YAML: there is a control character")
          .at("line " + text.substring(0, control.end()).lines().count());
    }
    return read(
        YAMLFactory.builder()
            .enable(YAMLParser.Feature.PARSE_BOOLEAN_LIKE_WORDS_AS_STRINGS)
            .build(),
        text);
  }

  private static Setting read(JsonFactory format, String text) {
    if (text.length() > MAX_SIZE) {
      throw new FormatException("the text is longer than " + MAX_SIZE + " characters");
    }
    try (JsonParser parser = format.createParser(SavedFiles.withoutBom(text))) {
      SettingsReader reader = new SettingsReader(parser);
      try {
        return reader.document();
      } catch (JsonProcessingException e) {
        throw reader.syntaxFault(e);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Setting document() throws IOException {
    if (parser.nextToken() == null) {
      throw new FormatException("there are no settings in it");
    }
    Setting root = value("", line(), 1);
    if (parser.nextToken() != null) {
      throw Setting.fault("", line(), "there is a second document after the first");
    }
    return root;
  }

  private Setting value(String path, int line, int depth) throws IOException {
    if (depth > JsonLimits.DEFAULT.depth()) {
      throw Setting.fault("", line, "nested deeper than " + JsonLimits.DEFAULT.depth());
    }
    // Jackson would give an alias's name as the value, and drop a tag.
    if (parser instanceof YAMLParser yaml && (yaml.isCurrentAlias() || yaml.getTypeId() != null)) {
      throw Setting.fault(
          path, line, "YAML aliases and tags are not supported; write the value out");
    }
    return switch (parser.currentToken()) {
      case START_OBJECT -> new Setting(path, line, null, members(path, depth), null);
      case START_ARRAY -> new Setting(path, line, null, null, elements(path, depth));
      default -> new Setting(path, line, scalar(path, line), null, null);
    };
  }

  private @Nullable Object scalar(String path, int line) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isNumeric()) {
      try {
        return JsonNumbers.parse(parser.getText(), JsonLimits.DEFAULT.numberSize());
      } catch (FormatException e) {
        throw Setting.fault(path, line, Objects.toString(e.getMessage()));
      }
    }
    if (token.isBoolean()) {
      return token == JsonToken.VALUE_TRUE;
    }
    if (token != JsonToken.VALUE_STRING) {
      return null;
    }
    // Only a limit's choices are free text.
    Optional<String> slip =
        path.contains(".one_of[") ? Optional.empty() : YamlSlips.oddSpaceIn(parser.getText());
    if (slip.isPresent()) {
      throw Setting.fault(path, line, slip.get());
    }
    return parser.getText();
  }

  private Map<String, Setting> members(String path, int depth) throws IOException {
    Map<String, Setting> members = new LinkedHashMap<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      int line = line();
      if (members.containsKey(name)) {
        throw Setting.fault(path, line, quote(name) + " is given twice");
      }
      String step =
          PLAIN_NAME.matcher(name).matches()
              ? (path.isEmpty() ? "" : ".") + name
              : '[' + quote(name) + ']';
      parser.nextToken();
      members.put(name, value(path + step, line, depth + 1));
    }
    return members;
  }

  private List<Setting> elements(String path, int depth) throws IOException {
    List<Setting> elements = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      elements.add(value(path + '[' + elements.size() + ']', line(), depth + 1));
    }
    return elements;
  }

  private int line() {
    return parser.currentTokenLocation().getLineNr();
  }

  private FormatException syntaxFault(JsonProcessingException e) {
    String place = StrictJson.place(parser.currentLocation());
    if (!(parser instanceof YAMLParser)) {
      String hint =
          parser.currentToken() == null ? " (a YAML file's name ends in .yaml or .yml)" : "";
      return new FormatException(StrictJson.complaint(e) + hint).at(place);
    }
    // The YAML parser's message has its causes at the margin, between indented excerpts.
    String message = Objects.toString(e.getOriginalMessage(), "");
    String causes =
        message
            .lines()
            .filter(text -> !text.isEmpty() && !text.startsWith(" "))
            .collect(Collectors.joining(", "));
    Matcher marked = YAML_PLACE.matcher(message);
    return new FormatException("not valid YAML: " + Text.printable(Text.shorten(causes)))
        .at(marked.matches() ? marked.group(1) : place);
  }
}
