package dev.boundpermit.server.jetty;

import dev.boundpermit.core.internal.text.Text;
import java.util.HashSet;
import java.util.Set;
import org.eclipse.jetty.http.HttpFields;

/** The header fields that concern one connection, and that no server here passes on. */
public final class HopFields {
  private static final Set<String> OF_ONE_HOP =
      Set.of(
          "connection",
          "keep-alive",
          "proxy-connection",
          "proxy-authenticate",
          "proxy-authorization",
          "te",
          "trailer",
          "transfer-encoding",
          "upgrade",
          "http2-settings");

  private HopFields() {}

  /**
   * Returns their names in lower case. Naming a field in {@code Connection} that says how to read
   * the body does not remove it.
   */
  public static Set<String> namesIn(HttpFields fields) {
    Set<String> names = OF_ONE_HOP;
    for (String listed : FieldLists.elements(fields, "Connection")) {
      String name = Text.lowerAscii(listed);
      if (!name.startsWith("content-") && !names.contains(name)) {
        names = names.size() == OF_ONE_HOP.size() ? new HashSet<>(names) : names;
        names.add(name);
      }
    }
    return names;
  }
}
