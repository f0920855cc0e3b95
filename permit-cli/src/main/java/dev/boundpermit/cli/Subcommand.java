package dev.boundpermit.cli;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.text.SavedFiles;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What every command has: the streams, and a choice of output. */
abstract class Subcommand implements Callable<Integer> {
  /** Far more than a permit or an action may have, so that the message names their own limits. */
  static final int MAX_FILE_BYTES = 16 * 1024 * 1024;

  final Terminal terminal;

  @Option(names = "--json", description = "Print the result as JSON.")
  boolean json;

  Subcommand(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Returns a JSON object with these names and values, in this order. */
  static Map<String, @Nullable Object> members(@Nullable Object... namesAndValues) {
    return JsonValues.members(namesAndValues);
  }

  /** Reads a token as it was saved, without the blank space around it. */
  static CompactJws savedToken(byte[] saved) {
    return CompactJws.parse(SavedFiles.text(saved).strip(), JsonLimits.HIGHEST);
  }

  /** Prints a result in the form that was asked for, and returns the exit code of success. */
  final int say(Object asJson, String asText) {
    if (json) {
      terminal.json(asJson);
    } else {
      terminal.line(asText);
    }
    return Exit.OK;
  }
}
