package dev.boundpermit.verifier.internal.fetch;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.net.URI;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The key sets and status lists that a verifier caches for one trust. When the trust is replaced,
 * the caches that the new trust still names are kept.
 */
public record FetchCaches(
    Downloads downloads,
    Clock clock,
    Map<URI, KeySetCache> keySets,
    Map<String, StatusListCache> statusLists) {
  public static FetchCaches none(Downloads.Client client, Clock clock) {
    return new FetchCaches(new Downloads(client), clock, Map.of(), Map.of());
  }

  public FetchCaches next(Trust trust) {
    Map<URI, KeySetCache> sets = new HashMap<>();
    Map<String, StatusListCache> lists = new HashMap<>();
    List<URI> urls = new ArrayList<>(trust.presenterJwksUri().stream().toList());
    for (TrustedIssuer issuer : trust.issuers().values()) {
      issuer.jwksUri().ifPresent(urls::add);
      if (issuer.statusUriPrefix().isPresent()) {
        lists.put(
            issuer.name(),
            Objects.requireNonNullElseGet(
                statusLists.get(issuer.name()), () -> new StatusListCache(downloads, clock)));
      }
    }
    for (URI url : urls) {
      sets.computeIfAbsent(
              url,
              key ->
                  Objects.requireNonNullElseGet(
                      keySets.get(url), () -> KeySetCache.started(url, trust, downloads, clock)))
          .follow(trust);
    }
    keySets.forEach(
        (url, set) -> {
          if (!sets.containsKey(url)) {
            set.retire();
          }
        });
    return new FetchCaches(downloads, clock, Map.copyOf(sets), Map.copyOf(lists));
  }

  public KeySetCache keySet(URI url) {
    return requireNonNull(keySets.get(url));
  }

  StatusListCache listsOf(TrustedIssuer issuer) {
    return requireNonNull(statusLists.get(issuer.name()));
  }
}
