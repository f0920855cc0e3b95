package dev.boundpermit.issuer;

import dev.boundpermit.core.internal.json.CanonicalJson;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the part of an action that a permit repeats. A recipient's limits look for short values,
 * such as an amount, by their JSON Pointers, so those are kept, each in its place.
 */
final class ActionExcerpt {
  /** With this much, a permit and its signature fit 8 KB of headers. */
  private static final int USUAL_ROOM = 4096;

  /** With this much, a permit still fits the 16 KiB that recipients read. */
  private static final int MOST_ROOM = 10 * 1024;

  private static final int NULL_AND_COMMA = 5;

  /** A value in the action. Its key is a member's name, or an array's index. */
  private static final class Node {
    final @Nullable Node parent;
    final Object key;
    final @Nullable Object value;
    final List<Node> kept = new ArrayList<>(0);
    boolean isKept;

    /** In an array, how many elements the excerpt has so far. */
    int length;

    Node(@Nullable Node parent, Object key, @Nullable Object value) {
      this.parent = parent;
      this.key = key;
      this.value = value;
    }
  }

  /** A value with nothing inside it. The lower its weight, the sooner it is given room. */
  private record Leaf(Node node, int bytes, double weight) {}

  private final int longestValue;
  private final int room;
  private final List<Leaf> leaves = new ArrayList<>();

  private ActionExcerpt(int longestValue) {
    this.longestValue = longestValue;
    room = (int) Math.min(MOST_ROOM, Math.max(USUAL_ROOM, 4L * longestValue));
  }

  static Map<String, @Nullable Object> of(Map<String, @Nullable Object> members, int longestValue) {
    ActionExcerpt excerpt = new ActionExcerpt(longestValue);
    if (bytesOf(members) <= Math.min(longestValue, excerpt.room)) {
      return members;
    }
    Node root = new Node(null, "", members);
    root.isKept = true;
    excerpt.collect(root, 1);
    excerpt.choose();
    return membersOf(root);
  }

  /**
   * A value weighs its size times the number of values beside it at each level, so the elements of
   * one long list do not crowd out the members of a small object.
   */
  private void collect(Node node, double crowd) {
    if (node.value instanceof Map<?, ?> members && !members.isEmpty()) {
      new TreeMap<Object, @Nullable Object>(members)
          .forEach((name, value) -> collect(new Node(node, name, value), crowd * members.size()));
    } else if (node.value instanceof List<?> elements && !elements.isEmpty()) {
      // Each element takes two bytes at least, so later ones could never have their place.
      for (int i = 0; i < Math.min(elements.size(), room / 2); i++) {
        collect(new Node(node, i, elements.get(i)), crowd * elements.size());
      }
    } else {
      int bytes = bytesOf(node.value);
      if (bytes <= longestValue) {
        leaves.add(new Leaf(node, bytes, crowd * (bytes + keyBytes(node))));
      }
    }
  }

  private void choose() {
    leaves.sort(Comparator.comparingDouble(Leaf::weight));
    long left = room;
    for (Leaf leaf : leaves) {
      long cost = leaf.bytes();
      for (Node node = leaf.node(); !node.isKept && node.parent != null; node = node.parent) {
        cost += placeBytes(node, node.parent) + (node.equals(leaf.node()) ? 0 : "{}".length());
      }
      if (cost <= left) {
        left -= cost;
        keep(leaf.node());
      }
    }
  }

  /** Returns what a value adds besides itself: its name, or the nulls that keep its position. */
  private static long placeBytes(Node node, Node parent) {
    if (node.key instanceof Integer index) {
      return index < parent.length
          ? 1 - NULL_AND_COMMA
          : 1 + (long) NULL_AND_COMMA * (index - parent.length);
    }
    return (long) keyBytes(node) + ",:".length();
  }

  private static void keep(Node leaf) {
    for (Node node = leaf; !node.isKept && node.parent != null; node = node.parent) {
      node.isKept = true;
      node.parent.kept.add(node);
      if (node.key instanceof Integer index) {
        node.parent.length = Math.max(node.parent.length, index + 1);
      }
    }
  }

  private static @Nullable Object valueOf(Node node) {
    if (node.kept.isEmpty()) {
      return node.value;
    } else if (node.value instanceof Map) {
      return membersOf(node);
    }
    List<@Nullable Object> elements = new ArrayList<>();
    while (elements.size() < node.length) {
      elements.add(null);
    }
    node.kept.forEach(element -> elements.set((Integer) element.key, valueOf(element)));
    return elements;
  }

  private static Map<String, @Nullable Object> membersOf(Node node) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    node.kept.forEach(member -> members.put((String) member.key, valueOf(member)));
    return members;
  }

  private static int keyBytes(Node node) {
    return node.key instanceof String name ? bytesOf(name) : 0;
  }

  private static int bytesOf(@Nullable Object value) {
    return CanonicalJson.utf8(value).length;
  }
}
