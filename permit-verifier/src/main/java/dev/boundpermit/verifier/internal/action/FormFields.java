package dev.boundpermit.verifier.internal.action;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.TwinNames;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a query or a form, refusing any that a common server would read as other fields. */
public final class FormFields {
  /** PHP and Node drop whatever comes after this many pairs, and Node counts empty ones too. */
  private static final int MOST_PAIRS = 1000;

  private static final Pattern PUNCTUATION = Pattern.compile("[\\[\\]. '\"]++");
  private static final Pattern PADDED_INDEX = Pattern.compile("^\\+?0*(?=[0-9]++$)");
  private static final int LONGEST_INDEX = 100;

  private FormFields() {}

  /**
   * Returns the decoded pairs.
   *
   * @param subject what the text is, for a message
   */
  public static List<Map.Entry<String, String>> read(String subject, String raw) {
    if (raw.isEmpty()) {
      return List.of();
    } else if (raw.indexOf(';') >= 0) {
      throw new FormatException(
          subject + " has a semicolon, at which a server may split or drop a pair; send it as %3B");
    } else if (raw.chars().filter(c -> c == '&').count() >= MOST_PAIRS) {
      throw new FormatException(
          subject + " has more than " + MOST_PAIRS + " pairs, and a server may drop the rest");
    }
    return PercentDecoding.pairs(raw);
  }

  /**
   * Throws if a form's decoder could store two of these names in one place. PHP reads {@code a.b}
   * as {@code a_b}, Express reads {@code [a]} as {@code a}, and {@code a[b]} replaces {@code a}.
   */
  public static void requireNoTwins(Collection<String> names) {
    TwinNames.requireDistinct(names.toArray(String[]::new), FormFields::foldPunctuation);
    NavigableMap<String, String> folded = new TreeMap<>();
    names.forEach(name -> folded.put(TwinNames.foldLetters(name), name));
    folded.forEach(
        (parent, name) -> {
          Map.Entry<String, String> next = folded.ceilingEntry(parent + '[');
          if (next != null && next.getKey().startsWith(parent + '[')) {
            throw TwinNames.twice(name, next.getValue());
          }
        });
  }

  /**
   * Returns a check that throws for a field whose name is a twin, by any fold, of one of these. It
   * folds each name once, since a body can have many fields.
   */
  public static Consumer<String> refusingTwinsOf(Collection<String> names) {
    TwinNames twins = new TwinNames(names);
    Map<String, String> byPunctuation = new HashMap<>();
    Map<String, String> asParents = new HashMap<>();
    for (String name : names) {
      byPunctuation.put(foldPunctuation(name), name);
      asParents.put(TwinNames.foldLetters(name) + '[', name);
    }
    return field -> {
      String asParent = TwinNames.foldLetters(field) + '[';
      String twin = twins.find(field).orElseGet(() -> byPunctuation.get(foldPunctuation(field)));
      for (Map.Entry<String, String> other : asParents.entrySet()) {
        if (asParent.startsWith(other.getKey()) || other.getKey().startsWith(asParent)) {
          twin = other.getValue();
        }
      }
      if (twin != null) {
        throw TwinNames.twice(twin, field);
      }
    };
  }

  private static String foldPunctuation(String name) {
    // PHP turns a first dot into an underscore, where other decoders drop it.
    return PUNCTUATION
        .splitAsStream(TwinNames.foldLetters(name).stripLeading().replaceFirst("^\\.", "_"))
        .filter(part -> !part.isEmpty())
        .map(
            part ->
                part.length() > LONGEST_INDEX ? part : PADDED_INDEX.matcher(part).replaceFirst(""))
        .collect(Collectors.joining("_"));
  }
}
