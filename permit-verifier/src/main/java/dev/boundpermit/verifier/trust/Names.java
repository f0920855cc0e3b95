package dev.boundpermit.verifier.trust;

import dev.boundpermit.core.internal.text.FormatException;
import java.net.URI;
import java.util.Objects;
import java.util.Set;

/** Checks the names and addresses that trust is made of. */
final class Names {
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");

  private Names() {}

  static String nonEmpty(String setting, String value) {
    if (value.isEmpty()) {
      throw new FormatException(setting + " must not be empty");
    }
    return value;
  }

  static URI secureUrl(String setting, URI url) {
    String host = url.getHost();
    String scheme = Objects.toString(url.getScheme(), "");
    if (host == null
        || url.getRawUserInfo() != null
        || url.getRawFragment() != null
        || !(scheme.equals("https") || (scheme.equals("http") && LOOPBACK.contains(host)))) {
      throw new FormatException(
          setting + " must be an https URL, or http on loopback, with no user and no fragment");
    }
    return url;
  }
}
