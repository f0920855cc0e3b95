package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.PolicySet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What {@code --policies} means when a node starts. A start never changes the version in force.
 *
 * <p>A file that a ratification has replaced is what an unchanged deployment restarts with, so the
 * node starts, and decides as the other nodes do. A file that was never ratified is an edit that
 * someone expects to take effect, so it is refused.
 */
final class StartingPolicies {
  /** What to do with the open decider. */
  interface Use {
    /**
     * Returns the command's exit code.
     *
     * @param replaced says that the file is no longer in force, if that is so
     */
    int of(Decider decider, Optional<String> replaced) throws Exception;
  }

  private final @Nullable Path file;
  private final @Nullable PolicySet policies;
  private final DeciderDatabase database;
  private final String ratifyCommand;

  /** Reads the file, if there is one. The key is only named in advice. */
  StartingPolicies(
      @Nullable Path file, DeciderDatabase database, @Nullable String key, Terminal terminal)
      throws IOException {
    this.file = file;
    this.database = database;
    ratifyCommand =
        "permit decider ratify "
            + file
            + database.spelled()
            + (key == null ? "" : " --key " + key)
            + " --name NAME";
    try {
      policies = file == null ? null : PolicyCommands.usable(file, terminal);
    } catch (FormatException e) {
      throw new FormatException(
          e.getMessage()
              + ". Correct the file. If the database already has policies, then run: "
              + ratifyCommand,
          e);
    }
  }

  int open(Supplier<Decider.Builder> settings, Use use) throws Exception {
    try {
      return policies == null
          ? database.with(
              settings.get().storedPolicies(), decider -> use.of(decider, Optional.empty()))
          : openWith(policies, settings, use);
    } catch (DeciderException e) {
      if (policies == null && e.kind() == DeciderException.Kind.NOT_FOUND) {
        throw new FormatException(e.getMessage() + ". A new database needs --policies", e);
      } else if (policies != null && e.kind() == DeciderException.Kind.NOT_RATIFIED) {
        throw new FormatException(e.getMessage() + ". To put them in force: " + ratifyCommand, e);
      }
      throw e;
    }
  }

  private int openWith(PolicySet given, Supplier<Decider.Builder> settings, Use use)
      throws Exception {
    try {
      return database.with(
          settings.get().policies(given), decider -> use.of(decider, Optional.empty()));
    } catch (DeciderException notInForce) {
      if (notInForce.kind() != DeciderException.Kind.NOT_RATIFIED) {
        throw notInForce;
      }
      return database.with(
          settings.get().storedPolicies(),
          decider -> {
            if (!wasRatified(given, decider)) {
              throw new FormatException(
                  notInForce.getMessage()
                      + ". To start on the version in force, leave out --policies. To put them in force: "
                      + ratifyCommand);
            }
            return use.of(
                decider,
                Optional.of(
                    file
                        + " is NOT IN FORCE: a ratification replaced it, and this node decides by the"
                        + " version in force. Leave out --policies, or to go back to the file: "
                        + ratifyCommand));
          });
    }
  }

  private static boolean wasRatified(PolicySet given, Decider decider) {
    try {
      var unused = decider.versions().get(given.version());
      return true;
    } catch (DeciderException e) {
      if (e.kind() != DeciderException.Kind.NOT_FOUND) {
        throw e;
      }
      return false;
    }
  }
}
