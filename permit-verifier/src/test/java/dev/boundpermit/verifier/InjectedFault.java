package dev.boundpermit.verifier;

import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.IAT;
import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;

import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import java.util.function.Consumer;

/** Faults that can be put into one request together, in the order in which they must be found. */
enum InjectedFault {
  NO_SUBJECT("refused 1 malformed", d -> d.claim("sub", ABSENT)),
  PARENT("refused 1 chained-permit-unsupported", d -> d.claim("parent", "p-0")),
  UNKNOWN_ISSUER("refused 2 issuer-unknown", d -> d.claim("iss", "other")),
  FORGED_PERMIT("refused 2 signature-invalid", d -> d.issuer = TestKey.UNTRUSTED),
  OTHER_AUDIENCE("refused 3 audience-mismatch", d -> d.claim("aud", "other")),
  LONG_LIFE("refused 4 lifetime-invalid", d -> d.claim("iat", IAT - 1000)),
  LATE("refused 4 expired", d -> d.at(EXP + 61)),
  UNKNOWN_TYPE("refused 5 unknown-authorization-type", d -> d.entry("type", "other")),
  OVER_LIMIT("refused 6 issuer-out-of-scope", d -> d.entry("amount_eur", "5000")),
  CHANGED_BODY("refused 7 content-mismatch", d -> d.sent(w -> w.body = Encodings.utf8(CANONICAL))),
  UNBOUND("refused 8 binding-incomplete", d -> d.claim("cnf", ABSENT)),
  UNSIGNED("refused 8 request-signature-missing", d -> d.sent(w -> w.remove("Signature"))),
  OTHER_KEY_ID("refused 8 presenter-key-mismatch", d -> d.parameter("keyid", "other")),
  UNCOVERED("refused 8 binding-incomplete", d -> d.covered.remove("@path")),
  DIRECTORY_DOWN("could-not-check presenter-key-directory", "keys", true),
  FORGED_REQUEST("refused 8 request-signature-invalid", d -> d.presenter = TestKey.UNTRUSTED),
  OTHER_ROUTE("refused 9 action-mismatch", d -> d.target("/v1/refunds")),
  RULE_DOWN("could-not-check action-rule", "rule", true),
  OTHER_ACTION("refused 9 action-mismatch", d -> d.decided("{}")),
  UNKNOWN_MODE("refused 10 lifetime-invalid", d -> d.claim("currentness", "other")),
  STATUS_DOWN("could-not-check status", "status", true),
  STALE("refused 10 stale-policy", "status", false),
  MANDATE_NO_OBJECT("refused 11 malformed", d -> d.claim("mandate", 7)),
  MANDATE_DOWN("could-not-check mandate", "mandate", true),
  MANDATE_DENIES("refused 11 mandate-denied", "mandate", false),
  POLICY_DOWN("could-not-check local-policy", "policy", true),
  POLICY_DENIES("refused 12 local-policy", "policy", false),
  STORE_DOWN("could-not-check consume-store", "store", true);

  final String verdict;

  @SuppressWarnings("ImmutableEnumChecker") // Each is a lambda without state.
  final Consumer<RequestDraft> change;

  InjectedFault(String verdict, Consumer<RequestDraft> change) {
    this.verdict = verdict;
    this.change = change;
  }

  InjectedFault(String verdict, String hook, boolean throwing) {
    this(verdict, draft -> draft.world.putIfAbsent(hook, throwing ? "throws" : "objects"));
  }
}
