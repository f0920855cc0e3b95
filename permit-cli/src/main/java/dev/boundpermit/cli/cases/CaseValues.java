package dev.boundpermit.cli.cases;

import dev.boundpermit.core.internal.json.Setting;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the kinds of value that a cases file has. */
final class CaseValues {
  private static final Pattern SPAN_PART = Pattern.compile("([0-9]{1,6})([smhd]) ?");
  private static final Pattern SPAN = Pattern.compile("(?:" + SPAN_PART + "){1,4}");
  private static final Pattern TIME =
      Pattern.compile(
          "(2[0-9]{3}-[0-9]{2}-[0-9]{2})(?:[T ]([0-9:.]+) ?(Z|[+-][0-9]{2}:?[0-9]{2})?)?");

  private CaseValues() {}

  /** Reads one of some constants, by its name on the wire. */
  static <T> T choice(Setting setting, List<T> choices, Function<T, String> code) {
    return choices.stream()
        .filter(choice -> code.apply(choice).equals(setting.scalar()))
        .findFirst()
        .orElseThrow(
            () ->
                setting.expected(
                    "one of " + choices.stream().map(code).collect(Collectors.joining(", "))));
  }

  static int count(Setting setting, int most) {
    String digits = String.valueOf(setting.scalar());
    if (digits.matches("[1-9][0-9]{0,8}") && Integer.parseInt(digits) <= most) {
      return Integer.parseInt(digits);
    }
    throw setting.expected("a whole number from 1 to " + most);
  }

  static String text(Setting setting) {
    if (setting.string().isBlank()) {
      throw setting.expected("some text");
    }
    return setting.string();
  }

  static List<Setting> nonEmptyList(Setting setting, String entry) {
    if (!setting.isList() || setting.isEmptyList()) {
      throw setting.expected("a list with at least one " + entry);
    }
    return setting.elements();
  }

  static ZoneId zone(Setting setting) {
    try {
      return ZoneId.of(setting.string());
    } catch (DateTimeException e) {
      throw setting.expected("a zone such as Europe/Berlin or UTC");
    }
  }

  static Duration span(Setting setting) {
    if (!(setting.scalar() instanceof String text) || !SPAN.matcher(text).matches()) {
      throw setting.expected(
          "a length of time in seconds, minutes, hours or days, such as 45s, 10m, 30d or 23h 59m");
    }
    return SPAN_PART
        .matcher(text)
        .results()
        .map(
            part -> Duration.parse((part.group(2).equals("d") ? "P" : "PT") + part.group().strip()))
        .reduce(Duration.ZERO, Duration::plus);
  }

  /** Reads a time, which is in the zone unless it gives its offset. */
  static Instant time(Setting setting, ZoneId zone) {
    Matcher parts = TIME.matcher(Objects.toString(setting.scalar(), ""));
    String expected = "a time such as 2030-01-31T09:00 or 2030-01-31T09:00:00Z";
    if (!parts.matches()) {
      throw setting.expected(expected);
    }
    try {
      LocalDate date = LocalDate.parse(parts.group(1));
      if (parts.group(2) == null) {
        return date.atStartOfDay(zone).toInstant();
      }
      LocalDateTime local = date.atTime(LocalTime.parse(parts.group(2)));
      List<ZoneOffset> offsets =
          parts.group(3) == null
              ? zone.getRules().getValidOffsets(local)
              : List.of(ZoneOffset.of(parts.group(3)));
      if (offsets.size() != 1) {
        throw setting.fault(
            "the clocks of "
                + zone
                + " change then, so this time is skipped or comes twice; add its offset, such as +01:00");
      }
      return local.toInstant(offsets.get(0));
    } catch (DateTimeException e) {
      throw setting.expected(expected);
    }
  }
}
