package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --now} option. */
final class TimeOption {
  private static final Pattern SECONDS = Pattern.compile("[0-9]{1,11}");

  @Option(
      names = "--now",
      paramLabel = "T",
      description = "Take this for the time: Unix seconds, or such as 2030-01-01T00:00:00Z.")
  private @Nullable String now;

  Clock clock() {
    if (now == null) {
      return Clock.systemUTC();
    }
    try {
      Instant instant =
          SECONDS.matcher(now).matches()
              ? Instant.ofEpochSecond(Long.parseLong(now))
              : OffsetDateTime.parse(now).toInstant();
      return Clock.fixed(instant, ZoneOffset.UTC);
    } catch (DateTimeException e) {
      throw new FormatException(
          "--now takes Unix seconds, or a time such as 2030-01-01T00:00:00Z, not " + quote(now), e);
    }
  }
}
