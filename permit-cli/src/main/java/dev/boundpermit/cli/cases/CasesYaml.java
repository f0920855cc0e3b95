package dev.boundpermit.cli.cases;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.yaml.YamlDialect;

/**
 * The YAML of a cases file. Its parameters stand for JSON, so a null is kept, and {@code NO} is a
 * country and not false.
 */
final class CasesYaml implements YamlDialect {
  @Override
  public boolean allowsAliasesAndTags() {
    return true;
  }

  @Override
  public Object bool(String word) {
    return word.matches("(?i)true|false") ? Boolean.valueOf(word) : word;
  }

  @Override
  public Object number(String text) {
    if (!text.matches("-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][+-]?[0-9]+)?")) {
      throw new FormatException("JSON has no such number");
    }
    return JsonNumbers.parse(text, JsonLimits.DEFAULT.numberSize());
  }

  @Override
  public boolean keepsNull(String parentPath, String name) {
    return true;
  }

  @Override
  public String pathOf(String parentPath, String name) {
    String step = name.matches("[\\w.-]{1,60}") ? name : quote(name);
    return parentPath.isEmpty() ? step : parentPath + '.' + step;
  }

  @Override
  public boolean refuses(FormatException mistake) {
    throw mistake;
  }
}
