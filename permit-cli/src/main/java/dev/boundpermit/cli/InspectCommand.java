package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.internal.text.FormatException;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "inspect", description = "Decodes a token, without verifying it.")
final class InspectCommand extends Subcommand {
  /** Every JSON object's base64 starts with an e, and a file's name is seldom this long. */
  private static final Pattern TOKEN = Pattern.compile("(?s)e[\\w-]{15,}+\\.[^/.]*+\\..*");

  @Parameters(paramLabel = "TOKEN", description = "The token, or its file; - for standard input.")
  private String argument;

  InspectCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    boolean isFile = argument.equals("-") || new File(argument).exists();
    if (!isFile && !TOKEN.matcher(argument.strip()).matches()) {
      throw new FormatException(quote(argument) + " is neither a file nor a token of three parts");
    }
    byte[] saved =
        isFile
            ? terminal.read(Path.of(argument), MAX_FILE_BYTES, bytes -> bytes)
            : argument.getBytes(UTF_8);
    try {
      print(savedToken(saved));
      return Exit.OK;
    } catch (FormatException e) {
      terminal.warn((isFile ? argument + ": " : "") + e.getMessage());
      return Exit.REFUSED;
    }
  }

  private void print(CompactJws token) {
    if (json) {
      terminal.json(members("verified", false, "header", token.header(), "claims", token.claims()));
      return;
    }
    terminal.line(
        "UNVERIFIED: anyone could have written this. Use permit "
            + (ConfirmationFormat.TYPE.equals(token.header().get("typ")) ? "confirmation " : "")
            + "verify to check it.");
    JsonWriter.pretty(members("header", token.header(), "claims", token.claims()))
        .lines()
        .forEach(terminal::line);
    for (String name : List.of("iat", "nbf", "exp")) {
      if (token.claims().get(name) instanceof BigInteger seconds && seconds.bitLength() < 40) {
        terminal.line(name + " is " + Instant.ofEpochSecond(seconds.longValue()));
      }
    }
  }
}
