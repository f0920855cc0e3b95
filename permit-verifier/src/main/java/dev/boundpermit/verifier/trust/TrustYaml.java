package dev.boundpermit.verifier.trust;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.yaml.YamlDialect;

/** The YAML of a trust file: only the part of the language that means what it shows. */
final class TrustYaml implements YamlDialect {
  @Override
  public boolean allowsAliasesAndTags() {
    return false;
  }

  /** Any other word stays text, or Norway's code, NO, would be false. */
  @Override
  public Object bool(String word) {
    return word.matches("(?i)true|false") ? Boolean.valueOf(word) : word;
  }

  /** YAML would read a time of day, such as 1:30, as a number in base 60. */
  @Override
  public Object number(String text) {
    return text.contains(":") ? text : JsonNumbers.parse(text, JsonLimits.DEFAULT.numberSize());
  }

  @Override
  public boolean keepsNull(String parentPath, String name) {
    return true;
  }

  @Override
  public String pathOf(String parentPath, String name) {
    return SettingsReader.pathOf(parentPath, name);
  }

  /** No setting of a trust file may be null, so such a mistake is refused where it is read. */
  @Override
  public boolean refuses(FormatException mistake) {
    return false;
  }
}
