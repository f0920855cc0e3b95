package dev.boundpermit.core.internal.chain;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The digest by which a decision reference names a row of a ledger. */
public final class LedgerRows {
  public static final String REFERENCE_FORMAT = "onedoor-decision-ref/1";

  private static final Map<String, String> VERDICTS =
      Map.of("executed", "permit", "denied", "deny", "proposed", "propose");

  /** onedoor added these columns later, and leaves them out of a digest where they are null. */
  private static final List<String> LATER_COLUMNS = List.of("resumes_audit_id", "decide_principal");

  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u\\p{XDigit}{4}|.)");

  /** The format of the first line of an export that has only some rows. */
  public static final String SELECTION_FORMAT = "boundpermit-selection/1";

  public static final String NOT_WHOLE =
      "this is a selection of rows, and not a whole ledger; export it again with no filter";

  private LedgerRows() {}

  public static boolean isSelectionHeader(byte[] line) {
    return new String(line, US_ASCII).startsWith("{\"format\":\"" + SELECTION_FORMAT + '"');
  }

  /** Digests the row as Python's {@code json.dumps} writes it, sorted and with no spaces. */
  public static String digest(Map<String, @Nullable Object> row) {
    Map<String, @Nullable Object> columns = new HashMap<>(row);
    LATER_COLUMNS.forEach(name -> columns.remove(name, null));
    String json = JsonWriter.compact(sorted(columns));
    if (json.contains("\\u")) {
      json =
          ESCAPE
              .matcher(json)
              .replaceAll(escape -> Matcher.quoteReplacement(Text.lowerAscii(escape.group())));
    }
    return "sha256:" + HexFormat.of().formatHex(Digests.sha256(json.getBytes(US_ASCII)));
  }

  /** Returns the verdict that a reference to this row has. */
  public static Optional<String> verdictOf(Map<String, @Nullable Object> row) {
    return Optional.ofNullable(VERDICTS.get(Objects.toString(row.get("decision"))));
  }

  private static int byCodePoint(String one, String other) {
    for (int i = 0; i < Math.min(one.length(), other.length()); i++) {
      if (one.codePointAt(i) != other.codePointAt(i)) {
        return one.codePointAt(i) - other.codePointAt(i);
      }
    }
    return one.length() - other.length();
  }

  private static @Nullable Object sorted(@Nullable Object value) {
    if (value instanceof Map<?, ?> members) {
      Map<String, @Nullable Object> byCodePoint = new TreeMap<>(LedgerRows::byCodePoint);
      members.forEach((name, member) -> byCodePoint.put((String) name, sorted(member)));
      return byCodePoint;
    } else if (value instanceof BigDecimal) {
      throw new FormatException("the row has a number that is not whole, as no ledger's has");
    }
    return value instanceof List<?> elements
        ? elements.stream().map(LedgerRows::sorted).toList()
        : value;
  }
}
