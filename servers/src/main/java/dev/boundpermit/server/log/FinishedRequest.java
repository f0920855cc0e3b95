package dev.boundpermit.server.log;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request that has ended, as the log and the metrics see it. */
public record FinishedRequest(
    Instant time,
    String id,
    @Nullable String client,
    @Nullable String method,
    @Nullable String path,
    @Nullable String route,
    int status,
    @Nullable String caller,
    String outcome,
    @Nullable String reason,
    @Nullable String effect,
    boolean aborted,
    Duration duration,
    Map<String, Object> details) {
  /** Returns a copy whose path lacks every match of a pattern. */
  public FinishedRequest withoutInPath(Pattern secret) {
    return new FinishedRequest(
        time,
        id,
        client,
        method,
        path == null ? null : secret.matcher(path).replaceAll(""),
        route,
        status,
        caller,
        outcome,
        reason,
        effect,
        aborted,
        duration,
        details);
  }

  private static final DateTimeFormatter MILLISECONDS =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  static String spell(Instant time) {
    return MILLISECONDS.format(time);
  }

  /** Returns one line of printable ASCII, without the members that have no value. */
  public String toJson() {
    Map<String, @Nullable Object> line =
        JsonValues.members(
            "time", spell(time),
            "id", id,
            "client", client,
            "method", method,
            "path", path,
            "route", route,
            "status", status,
            "caller", caller,
            "outcome", outcome,
            "reason", reason,
            "effect", effect,
            "aborted", aborted ? true : null,
            "duration_ms", BigDecimal.valueOf(duration.toNanos() / 1000, 3));
    details.forEach(line::putIfAbsent);
    line.values().removeIf(Objects::isNull);
    return JsonWriter.compact(line);
  }
}
