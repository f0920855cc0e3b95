package dev.boundpermit.core.internal.yaml;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.Optional;

/** The choices in which one kind of YAML file differs from another. */
public interface YamlDialect {
  /** Tells whether aliases, merges and the standard tags may be used. */
  boolean allowsAliasesAndTags();

  /** Returns the value of a word such as {@code true} or {@code no}. */
  Object bool(String word);

  /** Returns the value of a number, or throws {@link FormatException}. */
  Object number(String text);

  /** Tells whether a member whose value is null is kept, or counts as left out. */
  boolean keepsNull(String parentPath, String name);

  /** Says why a value with no quotes around it is probably a typing mistake here, if it is. */
  default Optional<String> slipWithoutQuotes(String path, String text) {
    return Optional.empty();
  }

  /** Names a member's place, for a message. */
  String pathOf(String parentPath, String name);

  /**
   * Is told of what is probably a typing mistake, such as a name with no value. Reading goes on.
   *
   * @return whether the mistake is refused, in which case a member that has it is left out
   */
  @CanIgnoreReturnValue
  boolean refuses(FormatException mistake);
}
