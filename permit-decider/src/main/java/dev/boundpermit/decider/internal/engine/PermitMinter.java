package dev.boundpermit.decider.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.policy.PermitSettings;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.RevocationTable;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.MintedPermit;
import dev.boundpermit.issuer.PermitIssuer;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Mints permits, and signs the status lists that say which permits are revoked.
 *
 * @param permits null unless there is both an issuer name and a key
 */
public record PermitMinter(
    @Nullable String issuer,
    @Nullable Signer key,
    @Nullable URI statusBase,
    @Nullable PermitIssuer permits) {
  /**
   * A parameter larger than this is left out of the permit, so that the permit fits in an HTTP
   * header. The action's digest still covers it.
   */
  private static final int LARGEST_MEMBER = 1024;

  /**
   * The agent that a permit would be minted for.
   *
   * @param claimed the presenter that the request named, if that was ignored because the caller may
   *     name only itself
   * @param whyNoPermit why no permit can be minted, or null if one can
   */
  record Presenter(
      String id,
      @Nullable String claimed,
      @Nullable String thumbprint,
      @Nullable String whyNoPermit) {}

  public static PermitMinter of(
      @Nullable String issuer, @Nullable Signer key, @Nullable URI statusBase, Clock clock) {
    return new PermitMinter(
        issuer,
        key,
        statusBase,
        issuer == null || key == null
            ? null
            : PermitIssuer.builder().issuer(issuer).key(key).clock(clock).build());
  }

  public Presenter presenter(CallerIdentity caller, RequestedAction request) {
    String own = Objects.requireNonNullElse(caller.presenterId(), caller.name());
    String named = Objects.requireNonNullElse(request.presenterId(), own);
    String id = caller.isGateway() || caller.presenterId() != null ? named : own;
    String thumbprint =
        request.thumbprint() == null && caller.thumbprints().size() == 1
            ? caller.thumbprints().iterator().next()
            : request.thumbprint();
    String whyNoPermit = null;
    if (permits == null) {
      whyNoPermit = "there is no issuer name and key";
    } else if (thumbprint == null) {
      whyNoPermit = "there is no presenter_key_thumbprint";
    } else if (caller.presenterId() != null
        && !(caller.presenterId().equals(id) && caller.thumbprints().contains(thumbprint))) {
      whyNoPermit = "this caller is tied to another presenter";
    }
    return new Presenter(id, id.equals(named) ? null : named, thumbprint, whyNoPermit);
  }

  /**
   * Mints the permit for the ledger's next row. That row's number is also the permit's position in
   * the status lists.
   */
  MintedPermit mint(
      DeciderTransaction transaction, ActionAssessment action, int tier, Presenter presenter) {
    Rule rule = action.rule().orElseThrow();
    PermitSettings settings = rule.permitSettings();
    try {
      Grant.Builder grant =
          Grant.builder()
              .subject(presenter.id())
              .audience(requireNonNull(settings.audience()))
              .presenterThumbprint(requireNonNull(presenter.thumbprint()))
              .action(requireNonNull(settings.permitType()), Action.of(action.request().params()))
              .omitLargerThan(LARGEST_MEMBER)
              .lifetime(PermitFormat.DEFAULT_MAX_LIFETIME)
              .tier(rule.tier(), tier)
              .policyVersion(action.rules().version());
      if (settings.statusChecked()) {
        grant.statusChecked(
            URI.create(listAddress(transaction.nextSeq() / RevocationTable.LIST_SIZE)),
            transaction.nextSeq() % RevocationTable.LIST_SIZE);
      }
      return requireNonNull(permits).mint(grant.build());
    } catch (FormatException e) {
      throw new DeciderFailure(
          DeciderException.Kind.INVALID,
          "no permit can be minted for these params: " + e.getMessage(),
          e);
    }
  }

  /** Returns the setting that this node would need to mint a rule's permits, if one is missing. */
  public Optional<String> missingSetting(PermitSettings settings) {
    if (settings.permitType() != null && permits == null) {
      return Optional.of("an issuer name and a key");
    }
    return settings.statusChecked() && !canRevoke()
        ? Optional.of("a public address for status lists")
        : Optional.empty();
  }

  public boolean canRevoke() {
    return permits != null && statusBase != null;
  }

  public String signList(long number, StatusList list, Instant readAt) {
    VerificationKey known = requireNonNull(key).verificationKey();
    return CompactJws.sign(
        StatusList.TYPE,
        known.keyId().orElse(known.thumbprint()),
        list.tokenClaims(listAddress(number), readAt.getEpochSecond()),
        key);
  }

  private String listAddress(long number) {
    return FetchUrls.folder(requireNonNull(statusBase)) + number;
  }
}
