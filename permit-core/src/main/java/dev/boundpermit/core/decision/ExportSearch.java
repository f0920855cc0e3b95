package dev.boundpermit.core.decision;

import dev.boundpermit.core.internal.chain.LedgerRows;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One pass over an export: its checksum and its rows, from the same bytes. */
final class ExportSearch {
  private static final int MAX_ROW_BYTES = 16 * 1024 * 1024;
  private static final int MAX_CHECKSUM_BYTES = 64 * 1024;
  private static final Pattern CHECKSUM =
      Pattern.compile("\\\\?([0-9a-fA-F]{64})(?:\\s+\\*?(.*))?");

  private final Path export;
  private final @Nullable DecisionRef reference;
  private DecisionCheck.Answer answer = DecisionCheck.Answer.NOT_IN_EXPORT;
  private String detail = "no row has the request id";
  private boolean wasRespelled;
  private boolean isSelection;

  ExportSearch(Path export, @Nullable DecisionRef reference) {
    this.export = export;
    this.reference = reference;
  }

  DecisionCheck run() throws IOException {
    if (Files.isDirectory(export)) {
      throw new FileSystemException(export.toString(), null, "this is a folder, not a file");
    }
    Path checksum = DurableFiles.beside(export, ".sha256");
    boolean hasChecksum = Files.exists(checksum);
    try {
      String found = search();
      if (hasChecksum
          && !SavedFiles.parseText(checksum, MAX_CHECKSUM_BYTES, this::stated).equals(found)) {
        throw new FormatException(
            "the export does not match its .sha256 file"
                + (wasRespelled
                    ? "; it has CRLF, a byte order mark or blank lines, which an editor may have added"
                    : ""));
      }
      if (isSelection && answer != DecisionCheck.Answer.MATCHES) {
        throw new FormatException(LedgerRows.NOT_WHOLE);
      }
      return new DecisionCheck(answer, detail, hasChecksum);
    } catch (FormatException e) {
      return new DecisionCheck(
          DecisionCheck.Answer.EXPORT_DAMAGED, Objects.toString(e.getMessage()), hasChecksum);
    }
  }

  /** Returns the export's own checksum. */
  private String search() throws IOException {
    MessageDigest digest = Digests.newSha256();
    try (JsonLines lines =
        new JsonLines(new DigestInputStream(Files.newInputStream(export), digest), MAX_ROW_BYTES)) {
      long plainBytes = 0;
      try {
        for (byte[] line = lines.next(); line != null; line = lines.next()) {
          plainBytes += line.length + (line[line.length - 1] == '\r' ? 0 : 1);
          isSelection |= LedgerRows.isSelectionHeader(line);
          compare(JsonLines.object(line), lines.number());
        }
      } catch (FormatException e) {
        throw e.at(JsonLines.place(export, lines.number()));
      }
      wasRespelled = lines.bytesRead() > plainBytes;
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  private void compare(Map<String, @Nullable Object> row, long line) {
    if (reference == null
        || answer == DecisionCheck.Answer.MATCHES
        || !reference.requestId().equals(row.get("request_id"))) {
      return;
    }
    if (LedgerRows.digest(row).equals(reference.digest())) {
      boolean agrees = LedgerRows.verdictOf(row).equals(Optional.of(reference.verdict()));
      answer = agrees ? DecisionCheck.Answer.MATCHES : DecisionCheck.Answer.DIGEST_MISMATCH;
      detail =
          "the row on line "
              + line
              + " has the digest"
              + (agrees ? "" : ", but its decision is " + JsonWriter.brief(row.get("decision")));
    } else if (answer == DecisionCheck.Answer.NOT_IN_EXPORT) {
      answer = DecisionCheck.Answer.DIGEST_MISMATCH;
      detail = "the row on line " + line + " has the request id, and no such row has the digest";
    }
  }

  /** A lone checksum counts under any name, since an export is often renamed together with it. */
  private String stated(String text) {
    List<Matcher> sums =
        text.lines().map(String::strip).map(CHECKSUM::matcher).filter(Matcher::matches).toList();
    return sums.stream()
        .filter(sum -> sums.size() == 1 || export.getFileName().toString().equals(sum.group(2)))
        .map(sum -> Text.lowerAscii(sum.group(1)))
        .findFirst()
        .orElseThrow(() -> new FormatException("it has no checksum of the export"));
  }
}
