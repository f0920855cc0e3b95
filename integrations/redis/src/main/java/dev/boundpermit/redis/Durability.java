package dev.boundpermit.redis;

import static dev.boundpermit.core.internal.text.Text.printable;

import dev.boundpermit.verifier.store.ConsumeStoreException;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The settings under which a server neither evicts a record nor loses an acknowledged write. */
final class Durability {
  /** Each setting with its safe value. */
  private static final List<Map.Entry<String, String>> NEEDED =
      List.of(
          Map.entry("maxmemory-policy", "noeviction"),
          Map.entry("appendonly", "yes"),
          Map.entry("appendfsync", "always"),
          Map.entry("no-appendfsync-on-rewrite", "no"));

  private Durability() {}

  static void require(RedisCommands<String, String> redis, boolean assumeDurable) {
    List<String> wrong = new ArrayList<>();
    List<String> hidden = new ArrayList<>();
    for (Map.Entry<String, String> setting : NEEDED) {
      String advice = setting.getKey() + ' ' + setting.getValue();
      String actual = read(redis, setting.getKey());
      if (actual == null) {
        hidden.add(advice);
      } else if (!actual.equals(setting.getValue()) && !evictsOnlyWhatExpires(actual)) {
        wrong.add(advice + " (it is " + printable(actual) + ')');
      }
    }
    if (!wrong.isEmpty()) {
      throw new ConsumeStoreException(
          "Redis could forget a used permit; set " + String.join(", ", wrong));
    } else if (!hidden.isEmpty() && !assumeDurable) {
      throw new ConsumeStoreException(
          "Redis does not show its settings; allow CONFIG GET, or make sure of "
              + String.join(", ", hidden)
              + " and open the store with assumeDurable");
    }
  }

  /** No key of the store has a time to live. */
  private static boolean evictsOnlyWhatExpires(String policy) {
    return policy.startsWith("volatile-");
  }

  private static @Nullable String read(RedisCommands<String, String> redis, String setting) {
    try {
      return redis.configGet(setting).get(setting);
    } catch (RedisCommandExecutionException refused) {
      if (Objects.toString(refused.getMessage()).matches("(?s)(NOPERM|ERR) .*")) {
        return null;
      }
      throw refused;
    }
  }
}
