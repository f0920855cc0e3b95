package dev.boundpermit.verifier;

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
 * What a verifier has fetched for one trust. It hands on to the next trust whatever that still
 * names.
 */
record Sources(
    Downloads downloads,
    Clock clock,
    Map<URI, KeySet> keySets,
    Map<String, StatusLists> statusLists) {
  static Sources none(Fetcher fetcher, Clock clock) {
    return new Sources(new Downloads(fetcher), clock, Map.of(), Map.of());
  }

  Sources next(Trust trust) {
    Map<URI, KeySet> sets = new HashMap<>();
    Map<String, StatusLists> lists = new HashMap<>();
    List<URI> urls = new ArrayList<>(trust.presenterJwksUri().stream().toList());
    for (TrustedIssuer issuer : trust.issuers().values()) {
      issuer.jwksUri().ifPresent(urls::add);
      if (issuer.statusUriPrefix().isPresent()) {
        lists.put(
            issuer.name(),
            Objects.requireNonNullElseGet(
                statusLists.get(issuer.name()), () -> new StatusLists(downloads, clock)));
      }
    }
    for (URI url : urls) {
      sets.computeIfAbsent(
              url,
              key ->
                  Objects.requireNonNullElseGet(
                      keySets.get(url), () -> KeySet.started(url, trust, downloads, clock)))
          .follow(trust);
    }
    keySets.forEach(
        (url, set) -> {
          if (!sets.containsKey(url)) {
            set.retire();
          }
        });
    return new Sources(downloads, clock, Map.copyOf(sets), Map.copyOf(lists));
  }

  KeySet keySet(URI url) {
    return requireNonNull(keySets.get(url));
  }

  StatusLists listsOf(TrustedIssuer issuer) {
    return requireNonNull(statusLists.get(issuer.name()));
  }
}
