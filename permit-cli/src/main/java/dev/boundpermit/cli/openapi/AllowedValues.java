package dev.boundpermit.cli.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import dev.boundpermit.cli.openapi.Range.End;
import dev.boundpermit.cli.openapi.Schema.Kind;
import dev.boundpermit.core.internal.text.Text;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the narrowest bound that refuses no value of a schema. */
final class AllowedValues {
  /** A max alone would start at 0. This is the lowest power of ten that a policy can hold. */
  static final BigDecimal LOWEST = new BigDecimal("-1e99");

  private static final int MOST_CHOICES = 1000;
  private static final int MOST_DIGITS = 40;

  private AllowedValues() {}

  /**
   * Returns the bound, if there can be one.
   *
   * @param isText whether the action holds the value as a string, whatever its type
   * @param lost is told of each part of the schema's own bounds that the result lacks
   */
  static Optional<Bound.Allowed> of(Schema schema, boolean isText, Consumer<String> lost) {
    Set<JsonNode> choices = schema.values.choices();
    // As text, 1 and 1.0 are one number, but an integer has only one spelling.
    boolean isSpelledOneWay =
        isText
            && !schema.values.kinds().contains(Kind.FRACTION)
            && schema.isOnly(Kind.STRING, Kind.BOOLEAN, Kind.INTEGER);
    if (schema.mayBe(Kind.NULL)) {
      lost.accept("the bounds of a value that may be null or empty");
    } else if (choices != null && (schema.isOnly(Kind.STRING) || isSpelledOneWay)) {
      if (choices.size() <= MOST_CHOICES && choices.stream().allMatch(AllowedValues::isWritable)) {
        return Optional.of(
            new Bound.Allowed(
                null, null, choices.stream().map(AllowedValues::text).distinct().toList()));
      }
      lost.accept(
          "an enum of more than " + MOST_CHOICES + " values, or with one that cannot be written");
    } else if (schema.isOnly(Kind.INTEGER, Kind.FRACTION)) {
      return range(schema, lost);
    } else {
      lost.accept(
          choices == null
              ? "the range of a value that need not be a number"
              : "an enum that is neither all strings nor all numbers");
    }
    return Optional.empty();
  }

  private static Optional<Bound.Allowed> range(Schema schema, Consumer<String> lost) {
    Set<JsonNode> choices = schema.values.choices();
    boolean isWhole = schema.isOnly(Kind.INTEGER);
    Range range = schema.values.range();
    if (choices != null) {
      range =
          range.intersection(choices.stream().map(Range::only).reduce(Range::span).orElseThrow());
    }
    BigDecimal min = inclusive(range.min(), isWhole, RoundingMode.FLOOR, lost);
    BigDecimal max = inclusive(range.max(), isWhole, RoundingMode.CEILING, lost);
    if (min != null && max != null && min.compareTo(max) > 0) {
      lost.accept("a minimum that is above the maximum");
      return Optional.empty();
    } else if (choices != null
        && choices.size() > 1
        && !(isWhole
            && min != null
            && max != null
            && max.subtract(min).compareTo(BigDecimal.valueOf(choices.size())) < 0)) {
      lost.accept("the gaps in an enum of numbers");
    }
    if (min == null && max == null) {
      return Optional.empty();
    }
    return Optional.of(
        new Bound.Allowed(
            min == null && max != null && max.signum() >= 0 ? LOWEST : min, max, List.of()));
  }

  private static @Nullable BigDecimal inclusive(
      @Nullable End end, boolean isWhole, RoundingMode outward, Consumer<String> lost) {
    if (end == null) {
      return null;
    } else if (!isShort(end.value())) {
      lost.accept("a minimum or maximum of more than " + MOST_DIGITS + " digits");
      return null;
    }
    BigDecimal value = end.value().stripTrailingZeros();
    if (isWhole && (end.exclusive() || value.scale() > 0)) {
      return value
          .setScale(0, outward)
          .add(BigDecimal.valueOf(outward == RoundingMode.FLOOR ? 1 : -1));
    } else if (end.exclusive()) {
      lost.accept("that an exclusive minimum or maximum is itself refused");
    }
    return value;
  }

  private static boolean isShort(BigDecimal number) {
    BigDecimal stripped = number.stripTrailingZeros();
    return stripped.scale() <= MOST_DIGITS
        && (long) stripped.precision() - stripped.scale() <= MOST_DIGITS;
  }

  private static boolean isWritable(JsonNode choice) {
    return choice.isNumber() ? isShort(choice.decimalValue()) : Text.isUnicode(choice.asText());
  }

  private static String text(JsonNode choice) {
    return choice.isNumber() ? choice.decimalValue().toPlainString() : choice.asText();
  }
}
