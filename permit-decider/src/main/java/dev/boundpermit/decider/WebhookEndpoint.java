package dev.boundpermit.decider;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.internal.webhook.EndpointSettings;
import dev.boundpermit.decider.internal.webhook.EndpointsFile;
import dev.boundpermit.decider.internal.webhook.SigningSecret;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An address to which {@link Webhooks} sends events, and the secrets that sign them. No message and
 * no method shows the URL or a secret. Immutable.
 */
public final class WebhookEndpoint {
  final EndpointSettings settings;

  private WebhookEndpoint(EndpointSettings settings) {
    this.settings = settings;
  }

  /**
   * Starts an endpoint's settings.
   *
   * @param name identifies the endpoint in the database, logs and metrics. Its undelivered events
   *     stay with the name if the URL changes.
   */
  public static Builder builder(String name, URI url) {
    return new Builder(name, url);
  }

  /** Reads the file that {@code permit decider serve --webhooks} takes. */
  public static List<WebhookEndpoint> load(Path file) throws IOException {
    return EndpointsFile.load(file).stream().map(WebhookEndpoint::new).toList();
  }

  /** Returns the endpoint's name. */
  public String name() {
    return settings.name();
  }

  @Override
  public String toString() {
    return settings.toString();
  }

  /** Collects an endpoint's settings. Not thread-safe. */
  public static final class Builder {
    private final String name;
    private final URI url;
    private final List<SigningSecret> secrets = new ArrayList<>();
    private Set<WebhookEvent> events = EnumSet.allOf(WebhookEvent.class);
    private Duration timeout = EndpointSettings.DEFAULT_TIMEOUT;
    private boolean allowsHttp;
    private @Nullable URI studio;

    private Builder(String name, URI url) {
      this.name = requireNonNull(name, "name");
      this.url = requireNonNull(url, "url");
    }

    /**
     * Adds a secret: {@code whsec_} and the base64 of 24 to 64 random bytes. Each secret signs
     * every request, so add two while you replace one.
     */
    @CanIgnoreReturnValue
    public Builder secret(String secret) {
      secrets.add(SigningSecret.parse(secret));
      return this;
    }

    /** Sets the types of event that it is sent. Default: all. */
    @CanIgnoreReturnValue
    public Builder events(WebhookEvent... events) {
      this.events = Set.copyOf(List.of(events));
      return this;
    }

    /** Sets how long it has to answer, from 1 to 60 seconds. Default: 15 seconds. */
    @CanIgnoreReturnValue
    public Builder timeout(Duration timeout) {
      this.timeout = requireNonNull(timeout, "timeout");
      return this;
    }

    /** Allows an http URL that is not on loopback. Anyone on the way can then read the events. */
    @CanIgnoreReturnValue
    public Builder allowHttp() {
      allowsHttp = true;
      return this;
    }

    /** Sets where people reach the Studio, so that each event has the {@code url} of its page. */
    @CanIgnoreReturnValue
    public Builder studio(URI url) {
      studio = requireNonNull(url, "url");
      return this;
    }

    /** Returns the endpoint, or throws {@link IllegalArgumentException} with what is wrong. */
    public WebhookEndpoint build() {
      return new WebhookEndpoint(
          new EndpointSettings(name, url, secrets, events, timeout, allowsHttp, studio));
    }
  }
}
