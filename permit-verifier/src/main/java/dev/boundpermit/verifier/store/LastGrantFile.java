package dev.boundpermit.verifier.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.verifier.internal.store.DurableRecords.LastGrant;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32;

/**
 * The file beside a SQLite store that names its latest record. A store that lacks that record has
 * lost its write-ahead log, or was replaced by a backup.
 *
 * <p>The file is written after the commit and never synced, so it can be behind the store but not
 * ahead. It is one line: the version, the record's key, its expiry and a checksum of those.
 */
final class LastGrantFile {
  private static final int LINE_BYTES = 112;

  private final Path database;
  private final Path file;

  LastGrantFile(Path database) throws IOException {
    this.database = database.toRealPath();
    file = DurableFiles.beside(this.database, "-last");
  }

  String name() {
    return String.valueOf(file.getFileName());
  }

  /** Returns empty if the file is missing. A partly written line names no record. */
  Optional<LastGrant> read() throws IOException {
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    String line = new String(Files.readAllBytes(file), US_ASCII);
    String[] words = line.split(" ", 0);
    if (words.length > 2 && words[2].matches("-?[0-9]{1,18}")) {
      LastGrant grant = new LastGrant(words[1], Long.parseLong(words[2]));
      if (line.equals(lineOf(grant))) {
        return Optional.of(grant);
      }
    }
    return Optional.of(LastGrant.NONE);
  }

  /** Makes it name no record, and makes sure that it is still there after a power cut. */
  void reset() throws IOException {
    DurableFiles.createLike(database, file);
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.setLength(0);
      out.getFD().sync();
    }
    DurableFiles.syncName(file);
  }

  /** A file that was deleted is not created again, so that the next start treats it as a loss. */
  void write(LastGrant grant) throws IOException {
    if (Files.exists(file)) {
      try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
        out.write(lineOf(grant).getBytes(US_ASCII));
      }
    }
  }

  /** Every line has the same length, so that each overwrites the previous one completely. */
  private static String lineOf(LastGrant grant) {
    String facts = "1 " + grant.key() + ' ' + grant.expiresAt();
    CRC32 checksum = new CRC32();
    checksum.update(facts.getBytes(US_ASCII));
    String line = facts + ' ' + checksum.getValue();
    return line + " ".repeat(Math.max(0, LINE_BYTES - 1 - line.length())) + '\n';
  }
}
