package dev.boundpermit.decider.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The most that one counter may reach. Caps and limits are both checked in this form.
 *
 * @param name the cap's or the limit's name, for people
 * @param counter the name under which it is stored
 * @param dimension a currency's code, or {@link Limit#CALLS}
 * @param per the caller and the values that the counter is for, by their entries in {@code per}
 */
public record Ceiling(
    String name,
    String counter,
    Window window,
    String dimension,
    BigDecimal most,
    Map<String, String> per) {
  /** Keeps a counter's name within what PostgreSQL can index. */
  private static final int LONGEST_VALUE = 200;

  public static Ceiling of(Cap cap) {
    return new Ceiling(
        cap.name(),
        cap.name(),
        cap.kind() == Cap.Kind.MONTH ? Window.Calendar.MONTH : Window.Calendar.DAY,
        cap.isMoney() ? Money.EURO : Limit.CALLS,
        cap.limit(),
        Map.of());
  }

  /** Returns a limit's ceiling for these values, unless the limit does not have the dimension. */
  public static Optional<Ceiling> of(Limit limit, List<String> values, String dimension) {
    BigDecimal most = limit.most().get(dimension);
    if (most == null) {
      return Optional.empty();
    }
    Map<String, String> per = new LinkedHashMap<>();
    List<String> names = limit.perNames();
    for (int i = 0; i < names.size(); i++) {
      per.put(names.get(i), values.get(i));
    }
    return Optional.of(
        new Ceiling(
            limit.fullName(),
            prefix(limit, values) + '"' + dimension + "\"]",
            limit.window(),
            dimension,
            most,
            per));
  }

  /** Returns the ceiling of a counter whose name starts with the limit's {@link #prefix}. */
  public static Optional<Ceiling> ofCounter(Limit limit, String counter) {
    String list = counter.substring(counter.indexOf('['));
    List<String> parts =
        new Fields(StrictJson.object("{\"parts\":" + list + '}', JsonLimits.DEFAULT))
            .strings("parts");
    return of(limit, parts.subList(0, parts.size() - 1), parts.get(parts.size() - 1));
  }

  /**
   * Returns how the names of a limit's counters start, if these are their first values. A whole
   * name is the limit's id and a JSON list of the values and the dimension, in ASCII.
   */
  public static String prefix(Limit limit, List<String> values) {
    StringBuilder name = new StringBuilder("limit:").append(limit.id()).append(":[");
    for (String value : values) {
      String json = JsonWriter.ascii(JsonWriter.compact(value));
      name.append(
              json.length() <= LONGEST_VALUE
                  ? json
                  : '"' + Digests.of(value.getBytes(UTF_8)).toUpperCase(Locale.ROOT) + '"')
          .append(',');
    }
    return name.toString();
  }

  /** Tells a limit's counter from a cap's, whose name ends in the kind of cap. */
  public static boolean isOfLimit(String counter) {
    return counter.endsWith("]");
  }

  public boolean isMoney() {
    return !dimension.equals(Limit.CALLS);
  }
}
