package dev.boundpermit.verifier.trust;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.json.JsonSyntax;
import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.YamlSlips;
import dev.boundpermit.core.internal.yaml.YamlReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a trust file's text into settings that know their places. */
final class SettingsReader {
  static final int MAX_SIZE = 3 * 1024 * 1024;

  private static final Pattern PLAIN_NAME = Pattern.compile("\\w{1,40}");

  private final JsonParser parser;

  private SettingsReader(JsonParser parser) {
    this.parser = parser;
  }

  static Setting yaml(String text) {
    requireSize(text);
    return refuseOddSpaces(YamlReader.read(text, MAX_SIZE, new TrustYaml()));
  }

  static Setting json(String text) {
    requireSize(text);
    try (JsonParser parser = new JsonFactory().createParser(ByteOrderMark.strip(text))) {
      SettingsReader reader = new SettingsReader(parser);
      try {
        return refuseOddSpaces(reader.document());
      } catch (JsonProcessingException e) {
        throw reader.syntaxFault(e);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String pathOf(String parent, String name) {
    return PLAIN_NAME.matcher(name).matches()
        ? parent + (parent.isEmpty() ? "" : ".") + name
        : parent + '[' + quote(name) + ']';
  }

  private static void requireSize(String text) {
    if (text.length() > MAX_SIZE) {
      throw new FormatException("the text is longer than " + MAX_SIZE + " characters");
    }
  }

  /**
   * Only a limit's choices are free text. Elsewhere a no-break space is a mistake, in quotes too.
   */
  @CanIgnoreReturnValue
  private static Setting refuseOddSpaces(Setting setting) {
    if (setting.scalar() instanceof String text && YamlSlips.oddSpaceIn(text).isPresent()) {
      throw setting.fault(YamlSlips.oddSpaceIn(text).orElseThrow());
    }
    setting.children("one_of").forEach(SettingsReader::refuseOddSpaces);
    return setting;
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
    return token == JsonToken.VALUE_STRING ? parser.getText() : null;
  }

  private Map<String, Setting> members(String path, int depth) throws IOException {
    Map<String, Setting> members = new LinkedHashMap<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      int line = line();
      if (members.containsKey(name)) {
        throw Setting.fault(path, line, quote(name) + " is given twice");
      }
      parser.nextToken();
      members.put(name, value(pathOf(path, name), line, depth + 1));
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
    String hint =
        parser.currentToken() == null ? " (a YAML file's name ends in .yaml or .yml)" : "";
    return new FormatException(JsonSyntax.complaint(e) + hint)
        .at(JsonSyntax.place(parser.currentLocation()));
  }
}
