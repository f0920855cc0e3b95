package dev.boundpermit.decider.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.Reason;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A row of the ledger. It is parsed when it is first read, which is often after the commit. */
public final class LedgerRow {
  public static final String FORMAT = "boundpermit-ledger/3";
  private static final String FIRST_FORMAT = "boundpermit-ledger/1";

  /** A ledger keeps the rows that earlier releases wrote. */
  public static final List<String> FORMATS = List.of(FIRST_FORMAT, "boundpermit-ledger/2", FORMAT);

  /**
   * The largest row. A request body of 1 MiB fits even if every character is escaped twice, as JSON
   * inside a JSON string.
   */
  public static final int MAX_BYTES = 8 * 1024 * 1024;

  /** The kinds of row. A kind that onedoor also has carries onedoor's name for it. */
  public enum Kind {
    DECISION,
    EXEC_INTENT,
    EXEC_RESULT,
    RESERVATION_RELEASED,
    RESERVATION_SETTLED,
    APPROVAL,
    KILL_SWITCH,
    RATIFICATION,
    ZONE,
    CLOCK_STEP,
    PURGE,
    PRINCIPAL,
    CHANGE_REQUEST
  }

  /** The kinds of row that the decider looks up by their kind. Each has a partial index. */
  public static final Set<Kind> INDEXED_KINDS =
      Set.of(Kind.ZONE, Kind.CLOCK_STEP, Kind.PURGE, Kind.PRINCIPAL, Kind.CHANGE_REQUEST);

  private final long seq;
  private volatile String line;
  private volatile @Nullable Fields fields;

  public LedgerRow(long seq, String line) {
    this.seq = seq;
    this.line = line;
  }

  /** Takes a row that has been parsed already. */
  public LedgerRow(long seq, String line, Fields fields) {
    this(seq, line);
    this.fields = fields;
  }

  public long seq() {
    return seq;
  }

  public String line() {
    return line;
  }

  /** Gives a row that was just added its final line, before any other thread can see the row. */
  public void signedAs(String signedLine) {
    line = signedLine;
    fields = null;
  }

  public boolean is(Kind kind) {
    return string("kind").equals(EnumCodes.code(kind));
  }

  /** Tells whether it answers a request, with a permission or otherwise. */
  public boolean isDecision() {
    return is(Kind.DECISION) || is(Kind.EXEC_INTENT);
  }

  public boolean isFirstFormat() {
    return string("format").equals(FIRST_FORMAT);
  }

  public Instant createdAt() {
    return fields().instant("created_at");
  }

  public boolean has(String name) {
    return fields().has(name);
  }

  public String requestId() {
    return string("request_id");
  }

  public String caller() {
    return string("decide_principal");
  }

  public Reason reason() {
    return EnumCodes.constant(Reason.class, string("reason_code"));
  }

  public String string(String name) {
    return fields().string(name);
  }

  public Optional<String> optional(String name) {
    return fields().optionalString(name);
  }

  /** Returns a member that is a whole number, or 0 if it is absent. */
  public long number(String name) {
    return fields().has(name) ? fields().count(name) : 0;
  }

  /** Returns a member that is a list of strings, or an empty list if it is absent. */
  public List<String> strings(String name) {
    return has(name) ? fields().strings(name) : List.of();
  }

  public Optional<Fields> object(String name) {
    return fields().has(name) ? Optional.of(fields().object(name)) : Optional.empty();
  }

  public List<Fields> objects(String name) {
    if (members().get(name) instanceof List<?> elements
        && elements.stream().allMatch(Map.class::isInstance)) {
      return elements.stream()
          .map(element -> new Fields(requireNonNull(StrictJson.asObject(element))))
          .toList();
    }
    throw fields().wrong(name, "a list of objects");
  }

  public Map<String, @Nullable Object> members() {
    return fields().members();
  }

  public Fields fields() {
    Fields read = fields;
    if (read == null) {
      read = new Fields(JsonLines.object(line.getBytes(UTF_8)));
      fields = read;
    }
    return read;
  }
}
