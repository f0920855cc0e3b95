package dev.boundpermit.cli.openapi;

import dev.boundpermit.cli.openapi.Member.Spelling;
import dev.boundpermit.cli.openapi.Schema.Kind;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.TwinNames;
import dev.boundpermit.core.internal.text.YamlSlips;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks an operation's schemas, outermost values first, and notes each rule that gets no bound. */
final class BoundsFinder {
  private static final int DEEPEST = 8;
  private static final int LONGEST_POINTER = 400;
  private static final Pattern OUTER_NAME = Pattern.compile("[^\\p{L}\\p{N}]*+([^\\[\\].]*+)");

  /**
   * A value in an action.
   *
   * @param obstacle the kind of value that it is, if no bound can be put on such a value
   */
  private record Place(
      @Nullable Place parent,
      Schema schema,
      @Nullable String each,
      String at,
      int depth,
      boolean required,
      boolean isText,
      @Nullable String obstacle) {
    String name() {
      return each == null ? at : each + "/*" + at;
    }

    /** In text, a null may be sent as an empty string, which no bound can allow. */
    boolean isJsonNullable() {
      return !isText && schema.mayBe(Kind.NULL);
    }

    /** Returns the schema that a bound keeps to. A null passes the bound by itself. */
    Schema bounded() {
      return isJsonNullable() ? schema.withoutNull() : schema;
    }

    boolean mayBeOrBeInNull() {
      return isJsonNullable() || (parent != null && parent.mayBeOrBeInNull());
    }

    Place outermost() {
      return parent == null ? this : parent.outermost();
    }

    boolean isWithin(Schema other) {
      return parent != null && (parent.schema.equals(other) || parent.isWithin(other));
    }
  }

  private final Notes notes;
  private final Deque<Place> waiting = new ArrayDeque<>();
  private final List<Bound> bounds = new ArrayList<>();
  private int room;

  private BoundsFinder(Notes notes, int mostValues) {
    this.notes = notes;
    room = mostValues;
  }

  /** Looks at every top-level value, and at no more than {@code mostValues} nested ones. */
  static List<Bound> find(Layout layout, int mostValues) {
    BoundsFinder finder = new BoundsFinder(layout.operation().notes(), mostValues);
    Set<String> lookalikes = lookalikes(layout.members().stream().map(Member::name).toList());
    layout.members().forEach(member -> finder.addTopLevel(member, lookalikes));
    while (!finder.waiting.isEmpty()) {
      finder.visit(finder.waiting.remove());
    }
    return finder.bounds;
  }

  static String step(String name) {
    return '/' + Text.shorten(name).replace("~", "~0").replace("/", "~1");
  }

  private void addTopLevel(Member member, Set<String> lookalikes) {
    Schema schema = member.schema();
    String obstacle =
        switch (member.spelling()) {
          case HASHED -> "a body that enters the action by its hash";
          case ENCODED -> "a value that is sent in a syntax of its own, such as a,b or a[b]";
          default -> obstacleInName(member.name(), member.required(), lookalikes);
        };
    if (member.spelling() == Spelling.TEXT_LIST && obstacle == null && !schema.isOnly(Kind.ARRAY)) {
      obstacle = "a parameter that need not be an array";
    }
    waiting.add(
        new Place(
            null,
            schema,
            null,
            step(member.name()),
            1,
            member.required(),
            member.spelling() != Spelling.JSON,
            obstacle));
  }

  private void visit(Place place) {
    Schema schema = place.schema;
    Consumer<String> lost = rule -> notes.notCarried(rule, place.name());
    schema.omitted.forEach(lost);
    if (schema.isOnly(Kind.NULL)) {
      lost.accept("that a value may only be null or absent");
    } else if (schema.hasBound() && place.obstacle != null) {
      lost.accept("the bounds of " + place.obstacle);
    } else if (schema.hasBound()) {
      AllowedValues.of(place.bounded(), place.isText, lost)
          .ifPresent(
              allowed ->
                  bounds.add(
                      new Bound(
                          place.each,
                          place.at,
                          place.depth,
                          place.required,
                          place.mayBeOrBeInNull(),
                          allowed)));
    }
    Set<String> names = schema.mayBe(Kind.OBJECT) ? schema.members.names() : Set.of();
    boolean hasElements = schema.mayBe(Kind.ARRAY) && !schema.elements().equals(Schema.ANY);
    int inside = names.size() + (hasElements ? 1 : 0);
    if (inside > 0 && (place.isWithin(schema) || place.depth == DEEPEST || inside > room)) {
      notes.notCarried(
          "any bounds in the parts that are recursive, very deep or very many",
          place.outermost().name());
      return;
    }
    room -= inside;
    addMembers(place, names);
    if (hasElements) {
      String obstacle =
          place.each == null
              ? obstacleInside(place, Kind.ARRAY)
              : "a value in an array within an array";
      waiting.add(
          new Place(
              place,
              schema.elements(),
              place.name(),
              "",
              place.depth + 1,
              false,
              place.isText,
              place.obstacle == null ? obstacle : place.obstacle));
    }
  }

  private void addMembers(Place parent, Set<String> names) {
    Set<String> lookalikes = lookalikes(names);
    String inherited = obstacleInside(parent, Kind.OBJECT);
    for (String name : names) {
      boolean required = parent.schema.requires(name);
      String at = parent.at + step(name);
      String obstacle = inherited != null ? inherited : obstacleInName(name, required, lookalikes);
      waiting.add(
          new Place(
              parent,
              parent.schema.member(name),
              parent.each,
              at,
              parent.depth + 1,
              parent.required && required,
              parent.isText,
              obstacle == null && at.length() > LONGEST_POINTER
                  ? "a value with a very long name"
                  : obstacle));
    }
  }

  private static @Nullable String obstacleInside(Place parent, Kind kind) {
    if (parent.obstacle != null) {
      return parent.obstacle;
    } else if (parent.isText
        && (kind == Kind.OBJECT || !parent.schema.declares(kind) || parent.depth > 1)) {
      return "a value inside a string";
    }
    return parent.bounded().isOnly(kind) ? null : "a value whose parent may be of another type";
  }

  private static @Nullable String obstacleInName(
      String name, boolean required, Set<String> lookalikes) {
    if (!Text.shorten(name).equals(name)
        || !Text.isUnicode(name)
        || YamlSlips.oddSpaceIn(name).isPresent()) {
      return "a value whose name is very long or has an invisible character";
    }
    return !required && lookalikes.contains(name)
        ? "an optional value whose name is like another's"
        : null;
  }

  /**
   * Returns the names that another could be read as. When a limited value is absent, the recipient
   * refuses an object that has such a name, as {@code sort[by]} is for {@code sort}.
   */
  private static Set<String> lookalikes(Collection<String> names) {
    Map<String, Integer> readings = new HashMap<>();
    for (String name : names) {
      Matcher outer = OUTER_NAME.matcher(name);
      Stream.of(name, outer.lookingAt() ? outer.group(1) : name)
          .map(TwinNames::foldAlphanumerics)
          .distinct()
          .forEach(reading -> readings.merge(reading, 1, Integer::sum));
    }
    return names.stream()
        .filter(name -> readings.getOrDefault(TwinNames.foldAlphanumerics(name), 0) > 1)
        .collect(Collectors.toSet());
  }
}
