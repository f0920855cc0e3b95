package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.IPAddressStringParameters;
import java.net.IDN;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A host name or address in canonical form, so that every way of writing the same host compares
 * equal.
 *
 * @param address null if it is a name
 */
record Host(String name, @Nullable IPAddress address) {
  private static final int LONGEST_SPELLING = 4096;
  private static final Pattern NAME = Pattern.compile("[a-z0-9_~!$&'()+,;=.-]{1,253}");
  private static final Pattern NUMERIC =
      Pattern.compile("(0x[0-9a-f]*|[0-9]+)(\\.(0x[0-9a-f]*|[0-9]+)){0,3}");
  private static final Pattern BRACKETED = Pattern.compile("\\[([0-9a-fA-F.]*:[0-9a-fA-F:.]*)]");
  private static final IPAddressStringParameters AS_INET_ATON =
      new IPAddressStringParameters.Builder()
          .allowIPv6(false)
          .allow_inet_aton(true)
          .getIPv4AddressParametersBuilder()
          .allowBinary(false)
          .allowUnlimitedLeadingZeros(true)
          .getParentBuilder()
          .toParams();

  static Host parse(String spelled) {
    if (spelled.length() > LONGEST_SPELLING) {
      throw new FormatException("the host is too long");
    }
    Matcher bracketed = BRACKETED.matcher(spelled);
    if (bracketed.matches()) {
      return at(new IPAddressString(bracketed.group(1)), spelled);
    }
    // Addresses come last, since IDNA turns other scripts' digits and dots into ASCII's.
    String name =
        withoutLastDots(Text.lowerAscii(ascii(withoutLastDots(PercentDecoding.segment(spelled)))));
    if (!NAME.matcher(name).matches()) {
      throw new FormatException(quote(spelled) + " is not a host");
    }
    return NUMERIC.matcher(name).matches()
        ? at(new IPAddressString(name, AS_INET_ATON), spelled)
        : new Host(name, null);
  }

  boolean isIn(IPAddress network) {
    return address != null
        && (network.contains(address) || (address.isIPv4() && network.contains(address.toIPv6())));
  }

  private static Host at(IPAddressString spelling, String spelled) {
    IPAddress address = spelling.getAddress();
    if (address == null) {
      throw new FormatException(quote(spelled) + " is not an address");
    }
    address = address.isIPv4Convertible() ? address.toIPv4() : address;
    return new Host(
        address.isIPv6() ? '[' + address.toCanonicalString() + ']' : address.toCanonicalString(),
        address);
  }

  /** Characters newer than IDNA 2003 are refused: a client might map them to any host. */
  private static String ascii(String name) {
    try {
      return IDN.toASCII(name);
    } catch (IllegalArgumentException e) {
      throw new FormatException(quote(name) + " is not a host by IDNA", e);
    }
  }

  private static String withoutLastDots(String name) {
    int end = name.length();
    while (name.startsWith(".", end - 1)) {
      end--;
    }
    return name.substring(0, end);
  }
}
