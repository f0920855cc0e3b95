package dev.boundpermit.verifier;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.trust.Trust;
import java.security.Principal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the steps have established about one request, for its events. It stays on one thread. */
final class Trace {
  final Request request;
  final @Nullable Principal principal;
  final Trust trust;

  /** Names this delivery, in its events and in its reservation. */
  final String id;

  final List<PolicyStep.Result> rules = new ArrayList<>();

  /** What others answered, if the request is being recorded. */
  final Map<String, @Nullable Object> answers = new LinkedHashMap<>();

  @Nullable Instant at;
  @Nullable Token token;
  @Nullable SignedPermit signed;
  ContentStep.@Nullable Content content;
  SignatureStep.@Nullable Bound bound;
  @Nullable Call call;

  Trace(Request request, @Nullable Principal principal, Trust trust, String id) {
    this.request = request;
    this.principal = principal;
    this.trust = trust;
    this.id = id;
  }

  /** Until step 8 has passed, anyone could have sent it. */
  boolean isStrangers() {
    return bound == null;
  }
}
