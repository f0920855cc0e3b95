package dev.boundpermit.core.internal.json;

import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * A JSON array that builds its elements when the first is asked for. Unmodifiable at every depth,
 * and thread-safe.
 */
final class LazyArray extends AbstractList<@Nullable Object> implements RandomAccess {
  final JsonIndex index;
  final int token;
  private volatile @Nullable List<@Nullable Object> elements;

  LazyArray(JsonIndex index, int token) {
    this.index = index;
    this.token = token;
  }

  @Override
  public int size() {
    return elements().size();
  }

  @Override
  public @Nullable Object get(int position) {
    return elements().get(position);
  }

  private List<@Nullable Object> elements() {
    List<@Nullable Object> built = elements;
    if (built == null) {
      built = index.elements(token, true);
      elements = built;
    }
    return built;
  }
}
