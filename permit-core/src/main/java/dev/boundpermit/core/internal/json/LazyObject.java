package dev.boundpermit.core.internal.json;

import java.util.AbstractMap;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object with {@linkplain JsonIndex#PLAIN_NAMES plain names}, which builds each value when
 * it is first asked for. Unmodifiable at every depth. Threads may share it: two may both build a
 * value, and either copy is complete, because values are reached through final fields.
 */
final class LazyObject extends AbstractMap<String, @Nullable Object> {
  final JsonIndex index;
  final int token;
  private final @Nullable Object[] values;

  LazyObject(JsonIndex index, int token) {
    this.index = index;
    this.token = token;
    values = new Object[index.children(token) / 2];
  }

  @Override
  public int size() {
    return values.length;
  }

  @Override
  public boolean containsKey(@Nullable Object wanted) {
    if (wanted instanceof String text) {
      for (int i = 0, name = token + 1; i < values.length; i++, name = index.after(name + 1)) {
        if (index.spells(name, text)) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  public @Nullable Object get(@Nullable Object wanted) {
    if (wanted instanceof String text) {
      for (int i = 0, name = token + 1; i < values.length; i++, name = index.after(name + 1)) {
        if (index.spells(name, text)) {
          return value(i, name);
        }
      }
    }
    return null;
  }

  @Override
  public void forEach(BiConsumer<? super String, ? super @Nullable Object> visitor) {
    for (int i = 0, name = token + 1; i < values.length; i++, name = index.after(name + 1)) {
      visitor.accept(index.string(name), value(i, name));
    }
  }

  @Override
  public Set<Entry<String, @Nullable Object>> entrySet() {
    return JsonObject.entriesOf(this);
  }

  String[] names() {
    String[] names = new String[values.length];
    for (int i = 0, name = token + 1; i < values.length; i++, name = index.after(name + 1)) {
      names[i] = index.string(name);
    }
    return names;
  }

  private @Nullable Object value(int member, int name) {
    Object value = values[member];
    if (value == null) {
      value = index.lazy(name + 1);
      values[member] = value;
    }
    return value;
  }
}
