package dev.boundpermit.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Runs the store's one script on its keys. */
final class StoreScript {
  private static final String SOURCE = source();

  private final RedisConnection link;
  private final String[] keys;
  private volatile String digest = "";

  StoreScript(RedisConnection link, String name) {
    this.link = link;
    keys =
        Stream.of("meta", "reservations", "completions", "times", "settled", "unsettled", "bodies")
            .map(key -> '{' + name + "}:" + key)
            .toArray(String[]::new);
  }

  List<String> run(Object... arguments) {
    String[] texts = Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new);
    return link.call(
        redis -> {
          if (digest.isEmpty()) {
            digest = redis.digest(SOURCE);
          }
          try {
            return redis.<List<String>>evalsha(digest, ScriptOutputType.MULTI, keys, texts);
          } catch (RedisNoScriptException forgotten) {
            return redis.<List<String>>eval(SOURCE, ScriptOutputType.MULTI, keys, texts);
          }
        });
  }

  /** Returns once there is a connection, which may have to be made first. */
  void connect() {
    var unused = link.call(redis -> true);
  }

  /** Checks the server's settings again, since they can be changed while it runs. */
  void requireDurable() {
    link.requireDurable();
  }

  void close() {
    link.close();
  }

  private static String source() {
    try (InputStream in = requireNonNull(StoreScript.class.getResourceAsStream("store.lua"))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
