package dev.boundpermit.core;

import dev.boundpermit.core.internal.text.Text;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request's header fields in one array, sorted by name. As a set, it is their names in lower
 * case. Immutable.
 */
final class HeaderLines extends AbstractSet<String> {
  /** A name in lower case, with some of its lines. */
  record Field(String name, List<String> lines) {}

  private static final Comparator<Field> BY_NAME = (one, other) -> one.name.compareTo(other.name);

  private final Field[] fields;

  /** Lines that share a name keep their order. */
  HeaderLines(List<Field> given) {
    Field[] sorted = given.toArray(new Field[0]);
    Arrays.sort(sorted, BY_NAME);
    int count = 0;
    for (int from = 0, to = 0; from < sorted.length; from = to) {
      while (to < sorted.length && sorted[to].name.equals(sorted[from].name)) {
        to++;
      }
      sorted[count++] = to == from + 1 ? sorted[from] : merged(sorted, from, to);
    }
    fields = count == sorted.length ? sorted : Arrays.copyOf(sorted, count);
  }

  /** Returns the lines with this name, in any letter case. */
  List<String> of(String name) {
    int low = 0;
    int high = fields.length - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int order = Text.compareIgnoringAsciiCase(fields[middle].name, name);
      if (order == 0) {
        return fields[middle].lines;
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return List.of();
  }

  @Override
  public boolean contains(@Nullable Object name) {
    return name instanceof String text && !of(text).isEmpty();
  }

  @Override
  public int size() {
    return fields.length;
  }

  @Override
  public Iterator<String> iterator() {
    String[] names = new String[fields.length];
    Arrays.setAll(names, i -> fields[i].name);
    return Arrays.asList(names).iterator();
  }

  private static Field merged(Field[] sorted, int from, int to) {
    return new Field(
        sorted[from].name,
        Arrays.stream(sorted, from, to).flatMap(field -> field.lines.stream()).toList());
  }
}
