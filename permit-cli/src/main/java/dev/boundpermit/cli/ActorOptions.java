package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Decider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say who runs a command on the decider's database. */
final class ActorOptions {
  private static final String VARIABLE = "PERMIT_PRINCIPAL_KEY";
  private static final int MAX_KEY_FILE_BYTES = 4096;

  @Option(
      names = "--as",
      paramLabel = "FILE",
      description =
          "A file with your bearer key as a principal, or - for standard input. Default: the key in "
              + VARIABLE
              + ".")
  private @Nullable Path keyFile;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "Who does it, if you give no key. Nothing proves this name, so it is never a principal. Default: your login.")
  private @Nullable String name;

  /** Tells whether a key or a name was given, so that the login would not be used. */
  boolean isGiven() {
    return keyFile != null || name != null || System.getenv(VARIABLE) != null;
  }

  Actor actor(Decider decider, Terminal terminal) throws IOException {
    if (keyFile != null && name != null) {
      throw new FormatException(
          "give --as or --name, not both: a principal's key says what its name is");
    } else if (name != null || !isGiven()) {
      return Actor.named(Objects.requireNonNullElse(name, System.getProperty("user.name")));
    }
    String key =
        keyFile == null
            ? Objects.toString(System.getenv(VARIABLE))
            : terminal.read(keyFile, MAX_KEY_FILE_BYTES, SavedFiles::text);
    return decider
        .principals()
        .authenticate(key.strip())
        .orElseThrow(
            () ->
                new FormatException(
                    (keyFile == null ? VARIABLE : keyFile)
                        + " does not hold a principal's key that works now: it may have been replaced, or be for another database"))
        .actor();
  }
}
