package dev.boundpermit.cli.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a JSON Schema allows, in the terms that a bound can use. It may allow more than the schema
 * does, and never less. Members and elements are read when asked for, since schemas are recursive.
 */
final class Schema {
  enum Kind {
    NULL,
    BOOLEAN,
    INTEGER,
    FRACTION,
    STRING,
    ARRAY,
    OBJECT;

    static Kind of(JsonNode value) {
      return switch (value.getNodeType()) {
        case BOOLEAN -> BOOLEAN;
        case NUMBER -> value.decimalValue().stripTrailingZeros().scale() <= 0 ? INTEGER : FRACTION;
        case STRING -> STRING;
        case ARRAY -> ARRAY;
        case OBJECT -> OBJECT;
        default -> NULL;
      };
    }
  }

  /** How a schema says its type. One that has {@code properties} and no type implies an object. */
  enum Typing {
    NONE,
    IMPLIED,
    DECLARED
  }

  /** What a schema says of the value itself. Null choices allow any value. */
  record Values(Set<Kind> kinds, Typing typing, Range range, @Nullable Set<JsonNode> choices) {
    static final Values ANY = new Values(EnumSet.allOf(Kind.class), Typing.NONE, Range.ALL, null);

    /** Returns the kinds that are left when the choices are considered too. */
    Set<Kind> possible() {
      Set<Kind> possible = EnumSet.noneOf(Kind.class);
      (choices == null ? kinds.stream() : choices.stream().map(Kind::of)).forEach(possible::add);
      return possible;
    }

    boolean mayBeNumber() {
      return kinds.contains(Kind.INTEGER) || kinds.contains(Kind.FRACTION);
    }

    Values and(Values other) {
      Values surer = other.typing.compareTo(typing) > 0 ? other : this;
      Set<Kind> both = typing == other.typing ? common(kinds, other.kinds) : surer.kinds;
      // A type that is only implied does not take back another part's nullable.
      boolean keepsNull =
          surer.typing == Typing.IMPLIED
              && typing == other.typing
              && (kinds.contains(Kind.NULL) || other.kinds.contains(Kind.NULL));
      return new Values(
          keepsNull ? joined(Stream.of(both, Set.of(Kind.NULL))) : both,
          surer.typing,
          range.intersection(other.range),
          choices == null
              ? other.choices
              : other.choices == null ? choices : common(choices, other.choices));
    }

    Values or(Values other) {
      return new Values(
          joined(Stream.of(kinds, other.kinds)),
          other.typing.compareTo(typing) < 0 ? other.typing : typing,
          !mayBeNumber() ? other.range : !other.mayBeNumber() ? range : range.span(other.range),
          choices == null || other.choices == null
              ? null
              : joined(Stream.of(choices, other.choices)));
    }
  }

  /**
   * What a schema says of an object.
   *
   * @param closed whether it may have no member but those named
   */
  record Members(
      Set<String> names, Set<String> required, boolean closed, Function<String, Schema> schemas) {
    static final Members ANY = new Members(Set.of(), Set.of(), false, unused -> Schema.ANY);
  }

  static final Schema ANY = of(Values.ANY, Set.of());
  static final Schema NOTHING =
      of(new Values(Set.of(), Typing.DECLARED, Range.ALL, Set.of()), Set.of());
  static final Schema NULL =
      of(
          new Values(Set.of(Kind.NULL), Typing.DECLARED, Range.ALL, Set.of(NullNode.instance)),
          Set.of());

  /**
   * Asking for a member descends through every level of combination, so their number is limited.
   */
  static final int MOST_LEVELS = 100;

  final Values values;
  final Members members;
  final boolean readOnly;

  /** The rules of the schema that this summary lacks. */
  final Set<String> omitted;

  private final Set<Kind> possible;
  private final Supplier<Schema> elements;
  private final int level;
  private final Map<String, Schema> knownMembers = new HashMap<>();
  private @Nullable Schema knownElements;

  Schema(
      Values values,
      Members members,
      Supplier<Schema> elements,
      boolean readOnly,
      Set<String> omitted,
      int level) {
    this.values = values;
    this.members = members;
    this.elements = elements;
    this.readOnly = readOnly;
    this.omitted = omitted;
    this.level = level;
    possible = values.possible();
  }

  /** Stands for a schema that could not be read, and so allows any value. */
  static Schema unread(String what) {
    return of(Values.ANY, Set.of(what));
  }

  static Schema tooDeep() {
    return unread("schemas that are combined more than " + MOST_LEVELS + " deep");
  }

  private static Schema of(Values values, Set<String> omitted) {
    return new Schema(values, Members.ANY, () -> ANY, false, omitted, 0);
  }

  static Schema allOf(List<Schema> all) {
    List<Schema> parts = all.stream().filter(part -> !part.equals(ANY)).distinct().toList();
    if (parts.size() < 2) {
      return parts.isEmpty() ? ANY : parts.get(0);
    }
    return combined(
        parts,
        parts.stream().map(part -> part.values).reduce(Values::and).orElseThrow(),
        new Members(
            joined(parts.stream().map(part -> part.members.names)),
            joined(parts.stream().map(part -> part.members.required)),
            parts.stream().anyMatch(part -> part.members.closed),
            name -> allOf(parts.stream().map(part -> part.member(name)).toList())),
        () -> allOf(parts.stream().map(Schema::elements).toList()),
        Set.of());
  }

  /** Also stands for {@code oneOf}, which allows no more. */
  static Schema anyOf(List<Schema> all) {
    List<Schema> parts = all.stream().filter(part -> !part.equals(NOTHING)).distinct().toList();
    if (parts.size() < 2) {
      return parts.isEmpty() ? NOTHING : parts.get(0);
    }
    List<Schema> objects = parts.stream().filter(part -> part.mayBe(Kind.OBJECT)).toList();
    Values values = parts.stream().map(part -> part.values).reduce(Values::or).orElseThrow();
    boolean isExact =
        values.choices != null
            || parts.stream().filter(part -> !part.isOnly(Kind.NULL)).count() < 2;
    return combined(
        parts,
        values,
        new Members(
            joined(objects.stream().map(part -> part.members.names)),
            objects.stream()
                .map(part -> part.members.required)
                .reduce(Schema::common)
                .orElse(Set.of()),
            objects.stream().allMatch(part -> part.members.closed),
            name -> anyOf(objects.stream().map(part -> part.member(name)).toList())),
        () ->
            anyOf(
                parts.stream()
                    .filter(part -> part.mayBe(Kind.ARRAY))
                    .map(Schema::elements)
                    .toList()),
        isExact || parts.stream().noneMatch(Schema::restricts)
            ? Set.of()
            : Set.of("what holds in only some alternatives of oneOf or anyOf"));
  }

  /** Returns the schema of the same values, apart from null. */
  Schema withoutNull() {
    Set<Kind> kinds = new HashSet<>(values.kinds);
    kinds.remove(Kind.NULL);
    Set<JsonNode> choices = values.choices == null ? null : new LinkedHashSet<>(values.choices);
    if (choices != null) {
      choices.removeIf(JsonNode::isNull);
    }
    return new Schema(
        new Values(kinds, values.typing, values.range, choices),
        members,
        elements,
        readOnly,
        omitted,
        level);
  }

  private static Schema combined(
      List<Schema> parts,
      Values values,
      Members members,
      Supplier<Schema> elements,
      Set<String> omitted) {
    int level = 1 + parts.stream().mapToInt(part -> part.level).max().orElseThrow();
    return level > MOST_LEVELS
        ? tooDeep()
        : new Schema(
            values,
            members,
            elements,
            parts.stream().anyMatch(part -> part.readOnly),
            joined(Stream.concat(parts.stream().map(part -> part.omitted), Stream.of(omitted))),
            level);
  }

  private boolean restricts() {
    return hasBound() || !members.required.isEmpty();
  }

  /** Tells whether it has an enum, a minimum or a maximum. */
  boolean hasBound() {
    return !isOnly(Kind.NULL) && (values.choices != null || !values.range.equals(Range.ALL));
  }

  boolean mayBe(Kind kind) {
    return possible.contains(kind);
  }

  boolean isOnly(Kind... kinds) {
    return List.of(kinds).containsAll(possible);
  }

  /** Tells whether the schema names this kind, and does not merely allow every value. */
  boolean declares(Kind kind) {
    return values.typing != Typing.NONE && mayBe(kind);
  }

  /** Tells whether a request must have the member. A read-only one is required only in answers. */
  boolean requires(String name) {
    return members.required.contains(name) && !member(name).readOnly;
  }

  Schema member(String name) {
    Schema known = knownMembers.get(name);
    if (known == null) {
      known = members.schemas.apply(name);
      knownMembers.put(name, known);
    }
    return known;
  }

  Schema elements() {
    if (knownElements == null) {
      knownElements = elements.get();
    }
    return knownElements;
  }

  private static <T> Set<T> joined(Stream<Set<T>> sets) {
    return sets.flatMap(Set::stream).collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private static <T> Set<T> common(Set<T> one, Set<T> other) {
    return one.stream()
        .filter(other::contains)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
