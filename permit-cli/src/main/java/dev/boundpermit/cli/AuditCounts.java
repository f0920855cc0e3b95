package dev.boundpermit.cli;

import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.text.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts a log's events by rule, mode, verdict and reason. */
final class AuditCounts {
  /** A reason may be free text. */
  private static final int MOST_ROWS = 10_000;

  private static final Kind OTHER = new Kind("(others)", "", "", "", "", "");

  record Kind(
      String rule, String version, String mode, String verdict, String status, String reason) {
    List<String> cells() {
      return List.of(rule, version, mode, verdict, status, reason);
    }
  }

  static final class Tally {
    long count;
    long observedHits;
    long rescued;
  }

  final Map<Kind, Tally> rows =
      new TreeMap<>(Comparator.comparing(kind -> String.join("\0", kind.cells())));

  /** Its hits and blocks are requests, since a rule's block is its verification's too. */
  final Tally total = new Tally();

  long lost;
  private @Nullable Object lastHit;
  private @Nullable Object lastRescued;

  void add(Map<String, @Nullable Object> event) {
    Fields fields = new Fields(event);
    boolean isOurs = Objects.toString(event.get("format")).startsWith("boundpermit-event/");
    long count = isOurs && fields.has("count") ? fields.count("count") : 1;
    lost += isOurs && fields.has("lost") ? fields.count("lost") : 0;
    Kind kind =
        new Kind(
            Text.shorten(fields.string("ruleId")),
            cell(event, "ruleVersion"),
            cell(event, "mode"),
            cell(event, "verdict"),
            cell(event, "status"),
            cell(event, "reason"));
    Tally row =
        rows.computeIfAbsent(
            rows.size() < MOST_ROWS || rows.containsKey(kind) ? kind : OTHER,
            unused -> new Tally());
    row.count += count;
    total.count++;
    Object request = event.get("requestId");
    if (Objects.equals(event.get("rescued"), true)) {
      row.rescued += count;
      total.rescued += request != null && request.equals(lastRescued) ? 0 : count;
      lastRescued = request;
    } else if (kind.mode().equals(Mode.OBSERVE.code()) && !kind.verdict().equals("pass")) {
      row.observedHits += count;
      total.observedHits += request != null && request.equals(lastHit) ? 0 : count;
      lastHit = request;
    }
  }

  private static String cell(Map<String, @Nullable Object> event, String name) {
    return Text.shorten(Objects.toString(event.get(name), ""));
  }
}
