package dev.boundpermit.decider.internal.webhook;

import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.WebhookEvent;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The contents of a {@code WebhookEndpoint}. Any part of the URL may be a secret. */
public record EndpointSettings(
    String name,
    URI url,
    List<SigningSecret> secrets,
    Set<WebhookEvent> events,
    Duration timeout,
    boolean allowsHttp,
    @Nullable URI studio) {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(15);

  /** It has no underscore, so a secret that is given in its place is refused. */
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9-]{0,39}");

  private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration LONGEST_TIMEOUT = Duration.ofSeconds(60);
  private static final int MOST_SECRETS = 8;
  private static final int HIGHEST_PORT = 65_535;

  public EndpointSettings {
    secrets = List.copyOf(secrets);
    events = Set.copyOf(events);
    String scheme = Text.lowerAscii(Objects.toString(url.getScheme(), ""));
    require(
        NAME.matcher(name).matches(),
        "an endpoint's name has up to 40 small letters, digits and hyphens, such as approvals-bot");
    require(
        (scheme.equals("https") || scheme.equals("http"))
            && url.getHost() != null
            && url.getPort() <= HIGHEST_PORT,
        "the URL must start with https://, and have a valid host and port");
    require(
        url.getRawUserInfo() == null && url.getRawFragment() == null,
        "the URL must have no user, password or fragment, since these would not be sent");
    require(
        scheme.equals("https") || FetchUrls.isLoopback(url) || allowsHttp,
        "the URL must be https, or http on loopback; to send events unencrypted, set allow_http");
    require(
        !secrets.isEmpty() && secrets.size() <= MOST_SECRETS,
        "an endpoint needs from 1 to " + MOST_SECRETS + " secrets");
    require(
        studio == null || studio.toString().matches("https?://[^/?#@]{1,255}/?"),
        "the Studio's URL is a scheme, a host and perhaps a port, such as https://studio.example");
    require(!events.isEmpty(), "the list of events is empty; leave it out to send them all");
    require(
        timeout.compareTo(SHORTEST_TIMEOUT) >= 0 && timeout.compareTo(LONGEST_TIMEOUT) <= 0,
        "the timeout must be from 1 to 60 seconds");
  }

  @Override
  public String toString() {
    return "the webhook endpoint " + name;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new FormatException(otherwise);
    }
  }
}
