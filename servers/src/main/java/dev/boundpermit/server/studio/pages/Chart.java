package dev.boundpermit.server.studio.pages;

import dev.boundpermit.server.studio.store.DayTotal;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Stacked bars, one for each day, in a picture 100 units high. The same numbers are there as text.
 *
 * @param top the value of the highest bar
 */
record Chart(
    String title,
    String top,
    String first,
    String last,
    int width,
    List<Series> legend,
    List<Day> days) {
  private static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("d MMM", Locale.ENGLISH);
  private static final int STEP = 10;

  /**
   * @param tone names its colour
   */
  record Series(String name, String tone, Function<DayTotal, BigDecimal> value) {}

  record Day(String label, String values, int x, List<Part> parts) {}

  record Part(String tone, double y, double height) {}

  static Chart of(
      String title,
      List<LocalDate> dates,
      List<DayTotal> totals,
      List<Series> series,
      Function<BigDecimal, String> spelled) {
    Map<LocalDate, List<DayTotal>> byDay =
        totals.stream().collect(Collectors.groupingBy(DayTotal::day));
    List<List<BigDecimal>> values =
        dates.stream()
            .map(
                date ->
                    series.stream()
                        .map(
                            one ->
                                sum(byDay.getOrDefault(date, List.of()).stream().map(one.value())))
                        .toList())
            .toList();
    BigDecimal top =
        values.stream()
            .map(day -> sum(day.stream()))
            .max(Comparator.naturalOrder())
            .orElse(BigDecimal.ZERO);
    List<Day> days = new ArrayList<>();
    for (int day = 0; day < dates.size(); day++) {
      List<Part> parts = new ArrayList<>();
      List<String> words = new ArrayList<>();
      double y = 100;
      for (int i = 0; i < series.size(); i++) {
        BigDecimal value = values.get(day).get(i);
        double height =
            top.signum() == 0
                ? 0
                : Math.round(10_000 * value.doubleValue() / top.doubleValue()) / 100.0;
        y = Math.round(100 * (y - height)) / 100.0;
        parts.add(new Part(series.get(i).tone(), y, height));
        words.add(spelled.apply(value) + ' ' + series.get(i).name());
      }
      days.add(
          new Day(DAY.format(dates.get(day)), String.join(", ", words), day * STEP + 1, parts));
    }
    return new Chart(
        title,
        spelled.apply(top),
        days.get(0).label(),
        days.get(days.size() - 1).label(),
        STEP * days.size(),
        series,
        days);
  }

  static BigDecimal sum(Stream<BigDecimal> values) {
    return values.reduce(BigDecimal.ZERO, BigDecimal::add);
  }
}
