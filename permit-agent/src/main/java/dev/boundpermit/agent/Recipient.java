package dev.boundpermit.agent;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.internal.routine.Recipients;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.net.URI;
import java.util.List;

/** An API to which an agent sends permits. Immutable. */
public final class Recipient {
  final Recipients.Api api;

  private Recipient(Recipients.Api api) {
    this.api = api;
  }

  /**
   * Describes an API.
   *
   * @param audience its name, as in its trust file and in the policies' {@code present_bound}
   * @param url its origin, followed by the path under which the whole application lies, if it has
   *     one. Permits are closed under this URL. It must be https, or http on loopback
   * @param confirmationKeys the public keys with which it signs confirmations, at least one
   * @throws IllegalArgumentException if one of these is invalid
   */
  public static Recipient of(String audience, URI url, VerificationKey... confirmationKeys) {
    if (confirmationKeys.length == 0) {
      throw new FormatException("a recipient needs the public key that signs its confirmations");
    }
    return new Recipient(
        new Recipients.Api(
            requireNonNull(audience, "audience"),
            FetchUrls.prefix("the API's URL", url),
            List.of(confirmationKeys)));
  }
}
