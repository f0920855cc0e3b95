package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.trust.Trust;
import java.security.Principal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One request, with what the steps have established about it so far. Audit events and recordings
 * are written from it. It stays on one thread.
 */
public final class VerificationContext {
  public final Request request;
  public final @Nullable Principal principal;
  public final Trust trust;

  /** Identifies this delivery of the request, in its audit events and in its reservation. */
  public final String id;

  public final List<RuleResult> ruleResults = new ArrayList<>();

  /** What key sets, status lists and hooks answered, if the request is being recorded. */
  public final Map<String, @Nullable Object> answers = new LinkedHashMap<>();

  public @Nullable Instant at;
  public boolean isClose;
  public @Nullable PermitToken token;
  public @Nullable SignedPermit signed;
  public @Nullable RequestContent content;
  public @Nullable SignedRequest signedRequest;
  public @Nullable MatchedCall call;

  /** The result with which a close was answered. */
  public @Nullable Completion closedAs;

  public VerificationContext(
      Request request, @Nullable Principal principal, Trust trust, String id) {
    this.request = request;
    this.principal = principal;
    this.trust = trust;
    this.id = id;
  }

  /** Until step 8 has passed, anyone could have sent it. */
  public boolean isUnauthenticated() {
    return signedRequest == null;
  }
}
