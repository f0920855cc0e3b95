package dev.boundpermit.core.internal.text;

import static dev.boundpermit.core.internal.text.Text.quote;

import java.text.Normalizer;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Finds twins: different names that a common decoder takes for the same name. A check would look at
 * one twin's value, and the application could then act on the other's.
 */
public final class TwinNames {
  /** The JDK's normalization and full case mapping take quadratic time on hostile text. */
  private static final int LONGEST_NORMALIZED = 256;

  private static final Pattern NOT_ALPHANUMERIC = Pattern.compile("[^\\p{L}\\p{N}]++");

  private final Map<String, String> byLetters = new HashMap<>();
  private final Map<String, String> byWords = new HashMap<>();

  /** Prepares to look for the twins of these names. */
  public TwinNames(Collection<String> names) {
    for (String name : names) {
      byLetters.put(foldLetters(name), name);
      byWords.put(foldWords(name), name);
    }
  }

  /** Returns one of the names that is {@link #alike} this one. */
  public Optional<String> find(String name) {
    return Optional.ofNullable(byLetters.get(foldLetters(name)))
        .or(() -> Optional.ofNullable(byWords.get(foldWords(name))));
  }

  /** Tells whether two names are equal or are twins. */
  public static boolean alike(String one, String other) {
    return foldLetters(one).equals(foldLetters(other)) || foldWords(one).equals(foldWords(other));
  }

  /** Throws a {@link FormatException} if two of these names are {@link #alike}. */
  public static void requireNone(String[] names) {
    if (mayHaveTwins(names)) {
      requireDistinct(names, TwinNames::foldLetters);
      requireDistinct(names, TwinNames::foldWords);
    }
  }

  /**
   * Adds a name's next character to a hash that starts at zero. Two names in printable ASCII that
   * are {@link #alike} have the same hash, since it ignores all that the folds change in them.
   */
  public static int looseHash(int soFar, int next) {
    return next == '_' || next == '-' ? soFar : 31 * soFar + (next | ('a' - 'A'));
  }

  private static boolean mayHaveTwins(String[] names) {
    int[] hashes = new int[names.length];
    for (int i = 0; i < names.length; i++) {
      if (!isPrintableAscii(names[i])) {
        return true;
      }
      for (int at = 0; at < names[i].length(); at++) {
        hashes[i] = looseHash(hashes[i], names[i].charAt(at));
      }
    }
    Arrays.sort(hashes);
    for (int i = 1; i < hashes.length; i++) {
      if (hashes[i] == hashes[i - 1]) {
        return true;
      }
    }
    return false;
  }

  /** Throws a {@link FormatException} if the fold makes two of these names equal. */
  public static void requireDistinct(String[] names, UnaryOperator<String> fold) {
    if (names.length < 2) {
      return;
    }
    String[] folded = new String[names.length];
    Arrays.setAll(folded, i -> fold.apply(names[i]));
    Arrays.sort(folded);
    for (int i = 1; i < folded.length; i++) {
      String shared = folded[i];
      if (shared.equals(folded[i - 1])) {
        List<String> twins =
            Arrays.stream(names).filter(name -> fold.apply(name).equals(shared)).limit(2).toList();
        throw twice(twins.get(0), twins.get(1));
      }
    }
  }

  public static FormatException twice(String one, String other) {
    return new FormatException(
        "the name "
            + quote(one)
            + " is given twice"
            + (one.equals(other)
                ? ""
                : ", in different letter case or spelling: a decoder could take "
                    + quote(other)
                    + " for it"));
  }

  /**
   * Go, .NET and Jackson can ignore letter case, in any script. Swift compares normalized text, and
   * a decoder in C stops at a NUL.
   */
  public static String foldLetters(String name) {
    if (isPrintableAscii(name)) {
      return name.toLowerCase(Locale.ROOT);
    }
    int end = name.indexOf('\0');
    String folded = foldCase(end < 0 ? name : name.substring(0, end));
    if (folded.length() <= LONGEST_NORMALIZED) {
      folded =
          foldCase(
              Normalizer.normalize(folded, Normalizer.Form.NFKD)
                  .toLowerCase(Locale.ROOT)
                  .toUpperCase(Locale.ROOT));
    }
    // The Turkish dotted capital I is lowered to an i by some, and to an i and a dot by others.
    return folded.replace("i\u0307", "i");
  }

  /** Returns the {@link #foldLetters} of a name, with everything but letters and digits dropped. */
  public static String foldAlphanumerics(String name) {
    return NOT_ALPHANUMERIC.matcher(foldLetters(name)).replaceAll("");
  }

  /** Protobuf, Rails and Swift read camelCase, snake_case and kebab-case as one name. */
  private static String foldWords(String name) {
    StringBuilder words = null;
    for (int i = 1; i < name.length(); i++) {
      boolean startsWord = startsWord(name.charAt(i - 1), name.charAt(i));
      if (startsWord && words == null) {
        words = new StringBuilder().append(name, 0, i);
      }
      if (words != null) {
        words.append(startsWord ? "_" : "").append(name.charAt(i));
      }
    }
    return foldLetters(words == null ? name : words.toString()).replace('-', '_');
  }

  private static boolean startsWord(char before, char c) {
    return Character.isUpperCase(c)
        ? Character.isLowerCase(before) || Character.isDigit(before)
        : Character.isDigit(c) && Character.isLetter(before);
  }

  /** Also drops invisible format characters, which a comparison by collation passes over. */
  private static String foldCase(String text) {
    StringBuilder folded = new StringBuilder(text.length());
    text.codePoints()
        .filter(c -> Character.getType(c) != Character.FORMAT)
        .forEach(c -> folded.appendCodePoint(Character.toLowerCase(Character.toUpperCase(c))));
    return folded.toString();
  }

  private static boolean isPrintableAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }
}
