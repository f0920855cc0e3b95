package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.printable;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.PrivateKeyText;
import dev.boundpermit.core.internal.text.SavedFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The standard streams. Text goes out as UTF-8, with nothing in it that commands a terminal. */
record Terminal(InputStream in, PrintStream out, PrintStream err, BooleanSupplier watched) {
  /**
   * What follows a database's scheme or the word password, unless it is one of our own examples. A
   * message may have cut a URL short, or made a path of it, so the whole of it is matched.
   */
  private static final Pattern PASSWORD =
      Pattern.compile(
          "((?i:jdbc:(?!sqlite:)\\w+:|(?:postgres(?:ql)?|mysql|mariadb|rediss?|valkeys?):(?=/)|password(?:=|', ')))"
              + "(?!//HOST\\b|//user:password@|WORD\\b)\\S*[^\\s'\":;,]");

  private static final Pattern BEARER_KEY = Pattern.compile("bpk_[\\w-]{16,}");

  /** The tokens of Vault and of OpenBao: service, batch and recovery tokens. */
  private static final Pattern VAULT_TOKEN =
      Pattern.compile(
          "(?<![\\w.-])(?:hv[sbr]\\.[\\w-]{20,}|[sr]\\.\\p{Alnum}{24}(?![\\w-])|b\\.[\\w-]{64,})");

  /** Tells whether a person's terminal shows the output. */
  boolean isWatched() {
    return watched.getAsBoolean();
  }

  void table(List<String> headings, List<? extends List<?>> rows) {
    List<List<String>> lines = new ArrayList<>(List.of(headings));
    rows.forEach(
        row -> lines.add(row.stream().map(cell -> printable(String.valueOf(cell))).toList()));
    String format =
        IntStream.range(0, headings.size())
            .map(
                column ->
                    lines.stream().mapToInt(cells -> cells.get(column).length()).max().orElse(1))
            .mapToObj(width -> "%-" + width + 's')
            .collect(Collectors.joining("  "));
    lines.forEach(cells -> line(format.formatted(cells.toArray()).stripTrailing()));
  }

  void line(String text) {
    out.writeBytes((printable(text) + '\n').getBytes(UTF_8));
    out.flush();
  }

  /** Prints signed text, or a file's, which nothing may change. */
  void exactly(String text) {
    out.writeBytes(text.getBytes(UTF_8));
    out.flush();
  }

  void json(Object value) {
    line(JsonWriter.compact(value));
  }

  /** Any message may quote an argument, and any argument may be a secret in the wrong place. */
  void warn(String text) {
    String safe =
        PrivateKeyText.isIn(text)
            ? PrivateKeyText.REFUSAL
            : BEARER_KEY.matcher(PASSWORD.matcher(text).replaceAll("$1...")).replaceAll("bpk_...");
    safe = VAULT_TOKEN.matcher(safe).replaceAll("(a token, which belongs in VAULT_TOKEN)");
    err.writeBytes(("permit: " + printable(safe) + '\n').getBytes(UTF_8));
    err.flush();
  }

  /** Hands a file's exact bytes to a parser. The name {@code -} is standard input. */
  <T> T read(Path file, int maxBytes, Function<byte[], T> parser) throws IOException {
    if (!file.toString().equals("-")) {
      return SavedFiles.parseBytes(file, maxBytes, parser);
    }
    try {
      return parser.apply(SavedFiles.readAtMost(in, maxBytes, "it"));
    } catch (FormatException e) {
      throw e.at("standard input");
    }
  }
}
