package dev.boundpermit.testvectors.internal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The grades of one run, for people and for programs. */
public record Grades(List<Grade> all) {
  private static final String ROW = "%-15s %6s %6s";

  public List<Grade> failures() {
    return all.stream().filter(grade -> grade.failure().isPresent()).toList();
  }

  /** Returns each failure, a table by step, and the totals. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    failures()
        .forEach(
            grade ->
                lines.add("FAILED " + grade.vector().id() + ": " + grade.failure().orElseThrow()));
    lines.add(ROW.formatted("step", "passed", "failed"));
    byTopic()
        .forEach(
            (topic, grades) ->
                lines.add(ROW.formatted(topic.name(), grades.passed(), grades.failures().size())));
    lines.add(passed() + " passed, " + failures().size() + " failed");
    return lines;
  }

  public Map<String, Object> json() {
    Map<String, Object> steps = new LinkedHashMap<>();
    byTopic().forEach((topic, grades) -> steps.put(topic.name(), grades.totals()));
    Map<String, Object> json = totals();
    json.put("steps", steps);
    json.put(
        "failures",
        failures().stream()
            .map(
                grade ->
                    new TreeMap<>(
                        Map.of("id", grade.vector().id(), "detail", grade.failure().orElseThrow())))
            .toList());
    return json;
  }

  SortedMap<GradeRow, Grades> byTopic() {
    SortedMap<GradeRow, Grades> rows = new TreeMap<>(Comparator.comparingInt(GradeRow::order));
    all.stream()
        .collect(Collectors.groupingBy(grade -> grade.vector().topic()))
        .forEach((topic, grades) -> rows.put(topic, new Grades(grades)));
    return rows;
  }

  private int passed() {
    return all.size() - failures().size();
  }

  private Map<String, Object> totals() {
    Map<String, Object> totals = new LinkedHashMap<>();
    totals.put("passed", passed());
    totals.put("failed", failures().size());
    return totals;
  }
}
