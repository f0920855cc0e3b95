package dev.boundpermit.decider.internal.anchor;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import dev.boundpermit.decider.internal.tlog.TreeHash;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The evidence of one decision. Nothing in it is trusted: a row's part in the story follows from
 * what the row itself says.
 *
 * @param decision the number of the decision's row
 * @param anchor null if the ledger has none
 * @param rule the rule and its effects, as a snapshot of their own
 * @param policies the snapshot of the whole version
 * @param recipientKey the public JWK that signed the confirmation
 */
public record EvidenceFile(
    long decision,
    @Nullable SignedRoot anchor,
    List<Entry> rows,
    @Nullable String rule,
    @Nullable String policies,
    @Nullable String recipientKey) {
  public static final String FORMAT = "boundpermit-evidence/1";

  private static final Set<String> MEMBERS =
      Set.of("format", "decision", "anchor", "rows", "rule", "policies", "recipient_key");
  private static final int MOST_ROWS = 1000;

  /**
   * One row, with its proof.
   *
   * @param line the row, exactly as an export has it
   * @param path null if the row is newer than the anchor
   */
  public record Entry(String line, @Nullable List<TreeHash> path) {}

  public static EvidenceFile parse(Fields file) {
    var unusedFormat = file.oneOf("format", List.of(FORMAT));
    requireOnly(file, MEMBERS);
    if (!(file.members().get("rows") instanceof List<?> rows) || rows.size() > MOST_ROWS) {
      throw file.wrong("rows", "a list of at most " + MOST_ROWS + " rows");
    }
    return new EvidenceFile(
        file.count("decision"),
        file.optionalString("anchor").map(SignedRoot::parse).orElse(null),
        rows.stream().map(EvidenceFile::entry).toList(),
        file.optionalString("rule").orElse(null),
        file.optionalString("policies").orElse(null),
        file.optionalString("recipient_key").orElse(null));
  }

  private static Entry entry(@Nullable Object value) {
    Fields entry = new Fields(Objects.requireNonNullElse(StrictJson.asObject(value), Map.of()));
    requireOnly(entry, Set.of("row", "path"));
    return new Entry(
        entry.string("row"),
        entry.has("path")
            ? entry.strings("path").stream().map(TreeHash::fromBase64).toList()
            : null);
  }

  /** A reader of a file that was verified would take any member of it for proven. */
  private static void requireOnly(Fields object, Set<String> names) {
    for (String name : object.members().keySet()) {
      if (!names.contains(name)) {
        throw new FormatException("evidence has no member " + quote(name));
      }
    }
  }

  public String text() {
    return JsonWriter.ascii(
            JsonWriter.pretty(
                present(
                    JsonValues.members(
                        "format", FORMAT,
                        "decision", decision,
                        "anchor", anchor == null ? null : anchor.text(),
                        "rows", rows.stream().map(EvidenceFile::json).toList(),
                        "rule", rule,
                        "policies", policies,
                        "recipient_key", recipientKey))))
        + '\n';
  }

  private static Map<String, @Nullable Object> json(Entry entry) {
    List<TreeHash> path = entry.path();
    return present(
        JsonValues.members(
            "row",
            entry.line(),
            "path",
            path == null ? null : path.stream().map(TreeHash::base64).toList()));
  }

  private static Map<String, @Nullable Object> present(Map<String, @Nullable Object> members) {
    members.values().removeIf(Objects::isNull);
    return members;
  }
}
