package dev.boundpermit.decider.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.SigningKey;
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
import java.math.BigInteger;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The issuer's part: permits, and the lists that say which are revoked. */
public record PermitMinter(
    @Nullable String issuer,
    @Nullable SigningKey key,
    @Nullable URI statusBase,
    @Nullable PermitIssuer permits) {
  /** Values past this size are in the action's digest alone, so that a permit fits a header. */
  private static final int LARGEST_MEMBER = 1024;

  /**
   * Whom a permit would be for, or why for nobody.
   *
   * @param claimed the presenter that the request named, if the caller may name only itself
   */
  record Presenter(
      String id,
      @Nullable String claimed,
      @Nullable String thumbprint,
      @Nullable String obstacle) {}

  public static PermitMinter of(
      @Nullable String issuer, @Nullable SigningKey key, @Nullable URI statusBase, Clock clock) {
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
    String obstacle = null;
    if (permits == null) {
      obstacle = "there is no issuer name and key";
    } else if (thumbprint == null) {
      obstacle = "there is no presenter_key_thumbprint";
    } else if (caller.presenterId() != null
        && !(caller.presenterId().equals(id) && caller.thumbprints().contains(thumbprint))) {
      obstacle = "this caller is tied to another presenter";
    }
    return new Presenter(id, id.equals(named) ? null : named, thumbprint, obstacle);
  }

  /**
   * Mints the permit for the book's next row, whose number is also its place in the status lists.
   */
  MintedPermit mint(
      DeciderTransaction transaction, ActionAssessment action, int tier, Presenter presenter) {
    Rule rule = action.rule().orElseThrow();
    PermitSettings due = rule.permitSettings();
    try {
      Grant.Builder grant =
          Grant.builder()
              .subject(presenter.id())
              .audience(requireNonNull(due.audience()))
              .presenterThumbprint(requireNonNull(presenter.thumbprint()))
              .action(requireNonNull(due.permitType()), Action.of(action.request().params()))
              .omitLargerThan(LARGEST_MEMBER)
              .lifetime(PermitFormat.DEFAULT_MAX_LIFETIME)
              .tier(rule.tier(), tier)
              .policyVersion(action.rules().version());
      if (due.statusChecked()) {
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

  /** Says what this node lacks for a rule's permits, if anything. */
  public Optional<String> lack(PermitSettings due) {
    if (due.permitType() != null && permits == null) {
      return Optional.of("an issuer name and a key");
    }
    return due.statusChecked() && !canRevoke()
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
        Map.of(
            "sub",
            listAddress(number),
            "iat",
            BigInteger.valueOf(readAt.getEpochSecond()),
            "status_list",
            list.claim()),
        key);
  }

  private String listAddress(long number) {
    return FetchUrls.folder(requireNonNull(statusBase)) + number;
  }
}
