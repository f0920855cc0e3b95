package dev.boundpermit.core.internal.json;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object in one array, in the order given, and unmodifiable at every depth. A request has
 * dozens of small objects, and as hash maps they would be much of what it allocates.
 */
public final class JsonObject extends AbstractMap<String, @Nullable Object> {
  /** A search is linear, so a larger object is a hash map after all. */
  private static final int MOST_MEMBERS = 16;

  private final @Nullable Object[] namesAndValues;
  private final int length;

  private JsonObject(@Nullable Object[] namesAndValues, int length) {
    this.namesAndValues = namesAndValues;
    this.length = length;
  }

  @Override
  public int size() {
    return length / 2;
  }

  @Override
  public boolean containsKey(@Nullable Object name) {
    return find(name, namesAndValues, length) >= 0;
  }

  @Override
  public @Nullable Object get(@Nullable Object name) {
    int index = find(name, namesAndValues, length);
    return index < 0 ? null : namesAndValues[index + 1];
  }

  @Override
  public void forEach(BiConsumer<? super String, ? super @Nullable Object> visitor) {
    for (int i = 0; i < length; i += 2) {
      visitor.accept(name(i), namesAndValues[i + 1]);
    }
  }

  @Override
  public Set<Entry<String, @Nullable Object>> entrySet() {
    return entriesOf(this);
  }

  /** Copies the entries of a map that has a {@code forEach} of its own. */
  static Set<Entry<String, @Nullable Object>> entriesOf(Map<String, @Nullable Object> members) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    members.forEach(copy::put);
    return Collections.unmodifiableMap(copy).entrySet();
  }

  /** Returns an object's names in a new array, with no copy of its entries. */
  public static String[] names(Map<String, @Nullable Object> members) {
    if (members instanceof JsonObject small) {
      String[] names = new String[small.size()];
      Arrays.setAll(names, i -> small.name(2 * i));
      return names;
    } else if (members instanceof LazyObject lazy) {
      return lazy.names();
    }
    return members.keySet().toArray(new String[0]);
  }

  private String name(int index) {
    return (String) requireNonNull(namesAndValues[index]);
  }

  private static int find(@Nullable Object name, @Nullable Object[] namesAndValues, int length) {
    for (int i = 0; i < length; i += 2) {
      if (Objects.equals(name, namesAndValues[i])) {
        return i;
      }
    }
    return -1;
  }

  /** Collects the members of one object. {@link #build} uses it up. */
  public static final class Builder {
    private @Nullable Object[] namesAndValues = new Object[8];
    private int length;
    private @Nullable Map<String, @Nullable Object> large;

    /** Returns the name, or throws {@link FormatException} if a member has it. */
    public String unused(String name) {
      if (large == null ? find(name, namesAndValues, length) >= 0 : large.containsKey(name)) {
        throw new FormatException("the name " + quote(name) + " is given twice");
      }
      return name;
    }

    /**
     * Adds a member whose name is {@link #unused}, and whose value is one of {@link StrictJson}'s.
     */
    public void add(String name, @Nullable Object value) {
      if (large == null && length == 2 * MOST_MEMBERS) {
        Map<String, @Nullable Object> roomy = new LinkedHashMap<>(4 * MOST_MEMBERS);
        build().forEach(roomy::put);
        large = roomy;
      }
      if (large != null) {
        large.put(name, value);
        return;
      }
      if (length == namesAndValues.length) {
        namesAndValues = Arrays.copyOf(namesAndValues, 2 * length);
      }
      namesAndValues[length++] = name;
      namesAndValues[length++] = value;
    }

    public Map<String, @Nullable Object> build() {
      return large == null
          ? new JsonObject(namesAndValues, length)
          : Collections.unmodifiableMap(large);
    }
  }
}
