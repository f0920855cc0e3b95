package dev.boundpermit.server.proxy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.InetAddressSet;

/** The proxies in front of this one whose word on who called is believed. */
public final class TrustedProxies {
  private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final String V4 = OCTET + "(?:\\." + OCTET + "){3}";
  private static final String V6 = "\\p{XDigit}{0,4}:[\\p{XDigit}:.]{1,44}";
  private static final Pattern RANGE = Pattern.compile("(?:" + V4 + '|' + V6 + ")(?:/\\d{1,3})?");
  private static final Pattern NODE =
      Pattern.compile("(" + V4 + "|\\[" + V6 + "])(?::\\d{1,5})?|" + V6);

  private final InetAddressSet ranges = new InetAddressSet();

  /** Takes addresses and CIDR ranges. A name is refused, since what it stands for can change. */
  public TrustedProxies(List<String> listed) {
    for (String range : listed) {
      try {
        if (!RANGE.matcher(range).matches()) {
          throw new IllegalArgumentException();
        }
        ranges.add(range);
      } catch (IllegalArgumentException e) {
        throw new FormatException(
            "--trusted-proxy is an IP address, or a range written from its first address, such as 10.0.0.0/8, not "
                + quote(range),
            e);
      }
    }
  }

  boolean contains(InetAddress address) {
    return ranges.test(address);
  }

  /** Reads an IP address, with or without a port, and never looks a name up. */
  static Optional<InetAddress> address(String node) {
    Matcher parts = NODE.matcher(node);
    if (!parts.matches()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          InetAddress.getByName(parts.group(1) == null ? '[' + node + ']' : parts.group(1)));
    } catch (UnknownHostException malformed) {
      return Optional.empty();
    }
  }
}
