package dev.boundpermit.decider.internal.policy;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A length of time, as a policy writes it: a whole number and a unit, such as {@code 30d}.
 *
 * @param text as the policy spells it
 */
public record Span(String text, Duration length) {
  private static final Pattern FORM = Pattern.compile("([1-9][0-9]{0,8})([smhd])");

  /** Returns it for people, such as "30 days". */
  String inWords() {
    int last = text.length() - 1;
    return Phrases.count(
        text.substring(0, last),
        switch (text.charAt(last)) {
          case 's' -> "second";
          case 'm' -> "minute";
          case 'h' -> "hour";
          default -> "day";
        });
  }

  /** Reads a span that is no longer than {@code mostDays}. */
  static Optional<Span> parse(String text, int mostDays) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    ChronoUnit unit =
        switch (parts.group(2)) {
          case "s" -> ChronoUnit.SECONDS;
          case "m" -> ChronoUnit.MINUTES;
          case "h" -> ChronoUnit.HOURS;
          default -> ChronoUnit.DAYS;
        };
    return Optional.of(new Span(text, Duration.of(Long.parseLong(parts.group(1)), unit)))
        .filter(span -> span.length.compareTo(Duration.ofDays(mostDays)) <= 0);
  }
}
