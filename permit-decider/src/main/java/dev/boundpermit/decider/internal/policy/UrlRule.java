package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.IPAddressStringParameters;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The destinations that a URL is tested for. */
record UrlRule(
    List<Host> hosts,
    boolean includeSubdomains,
    List<IPAddress> networks,
    List<String> schemes,
    boolean knownShorteners,
    List<Host> moreShorteners)
    implements ParamEffect.Condition {
  /** Clients disagree on where an authority with a backslash or a control character leads. */
  private static final Pattern URL =
      Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*+)://([^/?#\\\\\\p{Cntrl}]*+)(?![^/?#])");

  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(\\[[^]]*+]|[^:]*+)(?::([0-9]{0,9}))?");
  private static final Set<String> SHORTENERS =
      Set.of(
          "amzn.to bit.ly buff.ly cutt.ly dlvr.it fb.me goo.gl ift.tt is.gd lnkd.in ow.ly rb.gy rebrand.ly s.id shorturl.at t.co t.ly tiny.cc tinyurl.com trib.al v.gd youtu.be"
              .split(" ", -1));

  @Override
  public ParamEffect.Match match(Object value) {
    Matcher url = URL.matcher(value instanceof String text ? text.strip() : "");
    if (!url.lookingAt()) {
      throw new FormatException("it does not start as scheme://host");
    }
    Matcher place =
        HOST_AND_PORT.matcher(url.group(2).substring(url.group(2).lastIndexOf('@') + 1));
    if (!place.matches() || Long.parseLong('0' + Objects.toString(place.group(2), "")) > 65535) {
      throw new FormatException("its port is not a number up to 65535");
    }
    Host host = Host.parse(place.group(1));
    if ((schemes.isEmpty() || schemes.contains(Text.lowerAscii(url.group(1)))) && covers(host)) {
      return ParamEffect.Match.YES;
    }
    return isShortener(host) ? ParamEffect.Match.OPAQUE : ParamEffect.Match.NO;
  }

  @Override
  public Map.Entry<String, Object> json() {
    return Map.entry(
        "url",
        Snapshots.object(
            "hosts",
            names(hosts),
            "include_subdomains",
            includeSubdomains,
            "cidrs",
            networks.stream().map(IPAddress::toCanonicalString).toList(),
            "schemes",
            schemes,
            "opaque",
            knownShorteners || !moreShorteners.isEmpty()
                ? Snapshots.object("builtin", knownShorteners, "extra", names(moreShorteners))
                : null));
  }

  static IPAddress network(String cidr) {
    IPAddress network =
        cidr.matches("([0-9.]+|[0-9a-fA-F.]*:[0-9a-fA-F:.]*)(/[0-9.]+)?")
            ? new IPAddressString(
                    cidr,
                    new IPAddressStringParameters.Builder()
                        .allow_inet_aton(false)
                        .allowMask(true)
                        .toParams())
                .getAddress()
            : null;
    if (network == null || (cidr.contains("/") && !network.isPrefixed())) {
      throw new FormatException(quote(cidr) + " is not a network such as 192.0.2.0/24");
    }
    return network.toPrefixBlock();
  }

  /** A shortener also answers under names such as www.bit.ly. */
  private boolean isShortener(Host host) {
    return Stream.concat(
            moreShorteners.stream().map(Host::name),
            knownShorteners ? SHORTENERS.stream() : Stream.empty())
        .anyMatch(name -> host.name().equals(name) || host.name().endsWith('.' + name));
  }

  private boolean covers(Host host) {
    return networks.stream().anyMatch(host::isIn)
        || hosts.stream()
            .anyMatch(
                listed ->
                    host.equals(listed)
                        || (includeSubdomains && host.name().endsWith('.' + listed.name())));
  }

  private static List<String> names(List<Host> hosts) {
    return hosts.stream().map(Host::name).toList();
  }
}
