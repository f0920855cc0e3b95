package dev.boundpermit.cli.cases;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real decider on a new database, which is deleted when it is closed or the process is stopped.
 */
public final class TemporaryDecider implements AutoCloseable {
  /** The caller, where the user names none. */
  public static final String USUAL_CALLER = "agent";

  private static final Actor OPERATOR = Actor.named("the test");

  /** Bytes a minute. The clock stands still, so a usual rate limit would stop a long case. */
  private static final long NO_RATE_LIMIT = 1L << 36;

  private final Path folder;
  private final Thread onExit = new Thread(this::delete);
  private final Decider decider;

  public TemporaryDecider(
      PolicySet policies, ZoneId zone, Clock clock, Map<String, Principal.Settings> principals)
      throws IOException {
    folder = Files.createTempDirectory("permit-test-");
    Runtime.getRuntime().addShutdownHook(onExit);
    Decider opened = null;
    try {
      opened =
          ableToMint()
              .createIfMissing()
              .zone(zone)
              .clock(clock)
              .rateLimit(NO_RATE_LIMIT)
              .sqlite(folder.resolve("decider.db"));
      // The principals come first, because the policies may ask for a second admin to add one.
      for (Map.Entry<String, Principal.Settings> principal : principals.entrySet()) {
        var unusedKey = opened.principals().add(principal.getKey(), principal.getValue(), OPERATOR);
      }
      if (!opened.versions().current().equals(policies)) {
        opened.versions().ratify(policies, OPERATOR);
      }
    } catch (RuntimeException e) {
      discard(opened);
      throw e;
    }
    decider = opened;
  }

  /**
   * Returns the settings of a decider that has what permits need, with a key that nobody trusts.
   */
  public static Decider.Builder ableToMint() {
    return Decider.builder()
        .issuer("https://decider.invalid")
        .key(SigningKey.generate())
        .statusBase(URI.create("https://decider.invalid/status/"));
  }

  public Decider decider() {
    return decider;
  }

  @Override
  public void close() {
    discard(decider);
  }

  private void discard(@Nullable Decider opened) {
    try (opened) {
      Runtime.getRuntime().removeShutdownHook(onExit);
    } finally {
      delete();
    }
  }

  private void delete() {
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        Files.deleteIfExists(file);
      }
      Files.delete(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
