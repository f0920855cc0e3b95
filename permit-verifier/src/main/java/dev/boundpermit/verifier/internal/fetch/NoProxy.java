package dev.boundpermit.verifier.internal.fetch;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The value of {@code NO_PROXY}: the hosts that are reached directly, separated by commas. An entry
 * is {@code *}, a domain with all below it, an address, or a range such as {@code 10.0.0.0/8}. A
 * domain or an address may have a port. No name is looked up.
 */
record NoProxy(String entries) {
  private static final String OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
  private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
  private static final Pattern IPV6 = Pattern.compile("\\[?([0-9a-f]*:[0-9a-f:.]+)]?");
  private static final Pattern WITH_PORT = Pattern.compile("([^:]+|\\[.+]):([0-9]{1,5})");
  private static final Pattern RANGE = Pattern.compile("(.+)/([0-9]{1,3})");

  static final NoProxy LOOPBACK = new NoProxy("localhost, 127.0.0.0/8, ::1");

  boolean covers(URI url) {
    String host = Objects.toString(url.getHost(), "").toLowerCase(Locale.ROOT);
    int port = url.getPort() < 0 ? 443 : url.getPort();
    return Stream.of(entries.toLowerCase(Locale.ROOT).split("[,\\s]+", 0))
        .anyMatch(entry -> covers(entry, host, port));
  }

  private static boolean covers(String entry, String host, int port) {
    Matcher withPort = WITH_PORT.matcher(entry);
    if (withPort.matches()) {
      return Integer.parseInt(withPort.group(2)) == port && covers(withPort.group(1), host, port);
    } else if (entry.equals("*")) {
      return true;
    }
    byte[] address = addressOf(host);
    if (address.length > 0) {
      return isInRange(address, entry);
    }
    String domain = entry.replaceAll("^\\*?\\.|\\.$", "");
    return !domain.isEmpty() && ('.' + host.replaceAll("\\.$", "")).endsWith('.' + domain);
  }

  private static boolean isInRange(byte[] address, String entry) {
    Matcher range = RANGE.matcher(entry);
    byte[] network = addressOf(range.matches() ? range.group(1) : entry);
    int freeBits =
        range.matches() ? Byte.SIZE * network.length - Integer.parseInt(range.group(2)) : 0;
    return network.length == address.length
        && freeBits >= 0
        && new BigInteger(1, network).xor(new BigInteger(1, address)).bitLength() <= freeBits;
  }

  /** Returns no bytes unless the text is an address. */
  private static byte[] addressOf(String text) {
    Matcher ipv6 = IPV6.matcher(text);
    try {
      // In brackets, a malformed address is not taken for a name.
      return ipv6.matches()
          ? InetAddress.getByName('[' + ipv6.group(1) + ']').getAddress()
          : IPV4.matcher(text).matches() ? InetAddress.getByName(text).getAddress() : new byte[0];
    } catch (UnknownHostException malformed) {
      return new byte[0];
    }
  }
}
