package dev.boundpermit.core.internal.sf;

import java.util.List;
import java.util.Map;

/** A member of a structured list or dictionary. Parameters keep their order. */
public sealed interface Member {
  Map<String, BareItem> parameters();

  record Item(BareItem value, Map<String, BareItem> parameters) implements Member {
    public static Item of(BareItem value) {
      return new Item(value, Map.of());
    }
  }

  record InnerList(List<Item> items, Map<String, BareItem> parameters) implements Member {}
}
