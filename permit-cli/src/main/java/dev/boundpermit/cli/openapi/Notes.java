package dev.boundpermit.cli.openapi;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Where one operation's settings differ from the file. */
final class Notes {
  private final Set<String> remarks = new LinkedHashSet<>();
  private final Map<String, Set<String>> placesByRule = new LinkedHashMap<>();
  private boolean refusesSome;

  void remark(String text) {
    remarks.add(text);
  }

  /** Notes requests that the file allows and the recipient will refuse. */
  void refused(String requests) {
    refusesSome = true;
    remarks.add("refused: " + requests);
  }

  /** Notes a rule of a schema that neither the trust nor the policy enforces. */
  void notCarried(String rule, String place) {
    placesByRule.computeIfAbsent(rule, unused -> new LinkedHashSet<>()).add(place);
  }

  boolean refusesSome() {
    return refusesSome;
  }

  int countNotCarried() {
    return placesByRule.values().stream().mapToInt(Set::size).sum();
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>(remarks);
    placesByRule.forEach(
        (rule, places) ->
            lines.add("not carried over: " + rule + ", at " + String.join(" ", places)));
    return lines;
  }
}
