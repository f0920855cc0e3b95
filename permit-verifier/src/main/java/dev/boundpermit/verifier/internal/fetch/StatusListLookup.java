package dev.boundpermit.verifier.internal.fetch;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.StatusCheck;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.math.BigInteger;
import java.net.URI;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a permit's status from its issuer's Token Status List. */
public final class StatusListLookup {
  private static final long MIN_GAP_MILLIS = 1000;

  private final FetchCaches caches;
  private final IssuerKeys keys;
  private final long skew;

  public StatusListLookup(Trust trust, FetchCaches caches, IssuerKeys keys) {
    this.caches = caches;
    this.keys = keys;
    this.skew = trust.clockSkew().toSeconds();
  }

  public StatusCheck.Status of(MatchedCall call) throws StepFailure {
    if (!(call.permit().claims().get("status") instanceof Map<?, ?> status
        && status.get("status_list") instanceof Map<?, ?> reference
        && reference.get("uri") instanceof String url
        && reference.get("idx") instanceof BigInteger index
        && index.signum() >= 0
        && index.bitLength() < Integer.SIZE)) {
      throw unavailable("the permit has no status.status_list with a uri and a usable idx");
    }
    return switch (listWith(index.intValue(), url, call.trustedIssuer()).get(index.intValue())) {
      case StatusList.CURRENT -> StatusCheck.Status.CURRENT;
      case StatusList.MANDATE_REVOKED -> StatusCheck.Status.MANDATE_REVOKED;
      default -> StatusCheck.Status.STALE_POLICY;
    };
  }

  public static URI prefixOf(TrustedIssuer issuer) throws StepFailure {
    return issuer
        .statusUriPrefix()
        .orElseThrow(() -> unavailable("the trust gives this issuer no status_uri_prefix"));
  }

  private StatusList listWith(int index, String url, TrustedIssuer issuer) throws StepFailure {
    URI prefix = prefixOf(issuer);
    StatusListCache lists = caches.listsOf(issuer);
    StatusListCache.CachedList entry;
    try {
      entry = lists.at(prefix, url);
    } catch (FormatException e) {
      throw unavailable("the permit's list is not fetched: " + e.getMessage());
    }
    RefreshingCache<StatusListToken> cache = entry.cache();
    Function<byte[], StatusListToken> reader = body -> read(body, url, issuer, cache);
    StatusListToken token = inForce(cache, issuer);
    if (token != null && index < token.entries().size()) {
      lists.start(entry, refreshGap(token, issuer), reader);
      return token.entries();
    }
    cache.await(
        lists.start(entry, Math.min(MIN_GAP_MILLIS, issuer.statusMaxAge().toMillis() / 3), reader));
    token = inForce(cache, issuer);
    if (token == null) {
      throw unavailable(
          "there is no fresh list from " + cache.explain("it has not answered in time"));
    } else if (index >= token.entries().size()) {
      throw unavailable("the list " + quote(url) + " has no entry " + index);
    }
    return token.entries();
  }

  /**
   * A list is refreshed after a third of its maximum age, and sooner if it was already old when it
   * arrived, or if its {@code ttl} says so. A {@code ttl} never delays a refresh.
   */
  private long refreshGap(StatusListToken token, TrustedIssuer issuer) {
    long third = issuer.statusMaxAge().toMillis() / 3;
    return caches.clock().millis() - 1000 * token.issuedAt() > 2 * third
        ? Math.min(third, MIN_GAP_MILLIS)
        : Math.min(third, Math.max(token.ttlMillis(), MIN_GAP_MILLIS));
  }

  /** The time of the fetch counts too, or a list dated ahead would outlive its maximum age. */
  private @Nullable StatusListToken inForce(
      RefreshingCache<StatusListToken> cache, TrustedIssuer issuer) {
    StatusListToken token = cache.within(issuer.statusMaxAge().toMillis());
    return token != null && fault(token, issuer) == null && keys.stillHas(issuer, token.signer())
        ? token
        : null;
  }

  private StatusListToken read(
      byte[] body, String url, TrustedIssuer issuer, RefreshingCache<StatusListToken> cache) {
    StatusListToken token = StatusListToken.read(body, url, issuer, keys);
    String fault = fault(token, issuer);
    if (fault != null) {
      throw new FormatException(fault);
    }
    StatusListToken held = inForce(cache, issuer);
    // A caching proxy or a lagging replica must not undo a revocation.
    if (held != null && held.issuedAt() > token.issuedAt()) {
      throw new FormatException("the list is older than the one before it");
    }
    return token;
  }

  /**
   * The clock is read again, because a list that was fetched for a request is newer than the
   * request.
   */
  private @Nullable String fault(StatusListToken token, TrustedIssuer issuer) {
    return token.faultAt(
        Math.floorDiv(caches.clock().millis(), 1000), issuer.statusMaxAge().toSeconds(), skew);
  }

  private static StepFailure unavailable(String detail) {
    return StepFailure.couldNotCheck(Step.CURRENTNESS, Dependency.STATUS, detail);
  }
}
