package dev.boundpermit.system;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Calls to one decision service. In a call, {@code $3.approval_id} is that member of reply 3. */
final class DeciderCalls implements Closeable {
  private static final Pattern REFERENCE =
      Pattern.compile("\"\\$(\\d+)\\.(\\w+)\"|\\$(\\d+)\\.(\\w+)");

  final List<Map<String, Object>> replies = new ArrayList<>();
  private final RawHttpConnection line;

  DeciderCalls(int port) throws IOException {
    line = new RawHttpConnection(port);
  }

  /** Returns the reply's members, and its status as {@code http}. */
  Map<String, Object> post(Object key, Object path, Object body) throws IOException {
    Reply reply =
        line.write(
                DecisionService.call(
                    (String) key,
                    "POST " + resolved((String) path),
                    body == null ? "" : resolved(JsonWriter.compact(body))))
            .read();
    Map<String, Object> members = new HashMap<>(DecisionService.json(reply));
    members.put("http", BigInteger.valueOf(reply.status()));
    replies.add(members);
    return members;
  }

  private String resolved(String text) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            found -> {
              int first = found.group(1) == null ? 3 : 1;
              return JsonWriter.compact(
                  replies.get(Integer.parseInt(found.group(first))).get(found.group(first + 1)));
            });
  }

  @Override
  public void close() throws IOException {
    line.close();
  }
}
