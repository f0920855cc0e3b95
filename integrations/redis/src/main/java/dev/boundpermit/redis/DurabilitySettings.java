package dev.boundpermit.redis;

import static dev.boundpermit.core.internal.text.Text.printable;

import dev.boundpermit.verifier.store.ConsumeStoreException;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The settings under which a server neither evicts a record nor loses an acknowledged write. */
final class DurabilitySettings {
  /** Each setting with its safe value. */
  private static final List<Map.Entry<String, String>> NEEDED =
      List.of(
          Map.entry("maxmemory-policy", "noeviction"),
          Map.entry("appendonly", "yes"),
          Map.entry("appendfsync", "always"),
          Map.entry("no-appendfsync-on-rewrite", "no"));

  private DurabilitySettings() {}

  static void require(RedisCommands<String, String> redis, boolean assumeDurable) {
    List<String> wrong = new ArrayList<>();
    List<String> hidden = new ArrayList<>();
    for (Map.Entry<String, String> setting : NEEDED) {
      String advice = setting.getKey() + ' ' + setting.getValue();
      String actual = unlessHidden(() -> redis.configGet(setting.getKey()).get(setting.getKey()));
      if (actual == null) {
        actual = fromInfo(redis, setting.getKey());
      }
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

  /** A hosted server that hides CONFIG still shows two of the settings in INFO. */
  private static @Nullable String fromInfo(RedisCommands<String, String> redis, String setting) {
    if (setting.equals("maxmemory-policy")) {
      return infoField(redis, "memory", "maxmemory_policy");
    } else if (setting.equals("appendonly")) {
      String enabled = infoField(redis, "persistence", "aof_enabled");
      return enabled == null ? null : enabled.equals("1") ? "yes" : "no";
    }
    return null;
  }

  private static @Nullable String infoField(
      RedisCommands<String, String> redis, String section, String name) {
    return Objects.toString(unlessHidden(() -> redis.info(section)), "")
        .lines()
        .filter(line -> line.startsWith(name + ':'))
        .map(line -> line.substring(name.length() + 1))
        .findFirst()
        .orElse(null);
  }

  private static @Nullable String unlessHidden(Supplier<@Nullable String> command) {
    try {
      return command.get();
    } catch (RedisCommandExecutionException refused) {
      if (Objects.toString(refused.getMessage()).matches("(?s)(NOPERM|ERR) .*")) {
        return null;
      }
      throw refused;
    }
  }
}
