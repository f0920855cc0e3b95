package dev.boundpermit.core.audit;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One entry of the audit log, such as a verdict or a result, as a JSON object. Immutable. */
public final class AuditEvent {
  private static final List<String> MODES = Stream.of(Mode.values()).map(Mode::code).toList();
  private static final List<String> VERDICTS = List.of("pass", "modified", "blocked", "escalated");
  private static final List<String> STATUSES = List.of("ok", "error", "skipped");

  private final Map<String, @Nullable Object> members;
  final UnsealedRecord unsealed;

  private AuditEvent(Map<String, @Nullable Object> members) {
    Fields fields = new Fields(members);
    if (KeyChange.isClaimedBy(members)) {
      throw fields.wrong("format", "another than that of a key change, which only the log writes");
    }
    for (String name : List.of("at", "requestId", "hookPoint", "ruleId", "ruleVersion")) {
      var unused = fields.string(name);
    }
    boolean enforced = fields.oneOf("mode", MODES).equals(Mode.ENFORCE.code());
    boolean blocked = fields.oneOf("verdict", VERDICTS).equals("blocked");
    var unused = fields.oneOf("status", STATUSES);
    if (fields.has("rescued") && fields.flag("rescued") && !(enforced && blocked)) {
      throw fields.wrong("rescued", "false unless a block was enforced");
    }
    this.members = members;
    this.unsealed = new UnsealedRecord(members);
  }

  /**
   * Makes an event of your own, from a copy of these members. Values are as {@link Action#of} takes
   * them. It needs the strings {@code at} (ISO 8601, UTC), {@code requestId}, {@code hookPoint},
   * {@code ruleId} and {@code ruleVersion}, and a {@code mode}, a {@code verdict} and a {@code
   * status}.
   *
   * @throws IllegalArgumentException if one is missing or wrong, a name is one of the chain's, a
   *     number is not exact as a double, or the record would be over 1 MiB
   */
  public static AuditEvent of(Map<String, ? extends @Nullable Object> members) {
    return new AuditEvent(JsonValues.frozen(members));
  }

  /** Returns the members, unmodifiable, with values as {@link Action#members} has them. */
  public Map<String, @Nullable Object> members() {
    return members;
  }

  /** Returns a member that is a string, such as {@code outcome}. */
  public Optional<String> string(String name) {
    return members.get(name) instanceof String text ? Optional.of(text) : Optional.empty();
  }

  /** Returns the event as one line of printable ASCII. */
  public String toJson() {
    return JsonWriter.compact(members);
  }

  @Override
  public String toString() {
    return toJson();
  }
}
