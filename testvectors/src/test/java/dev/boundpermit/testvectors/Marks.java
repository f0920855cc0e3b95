package dev.boundpermit.testvectors;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Says whether each case tests a rule of onedoor's, or one of this project's own. */
enum Marks {
  /** onedoor 0.8.1 has no status lists, confirmations or closes. */
  NOT_IN_ONEDOOR("V17|V22|status-.*|confirmation-.*|close-.*|currentness-minimum-met"),
  /** What onedoor leaves to whoever embeds it. */
  INTEGRATOR(
      "action-(?!digest-|decimal-|integer-|json-canonical).*",
      "limit-.*|keyset-.*|issuer-(keys|kid)-.*|consume-purge-.*|signature-query-.*",
      "mandate-evaluator-fails|policy-(fails|slow-.*)"),
  /** Rules that this project adds, or reads otherwise. */
  DIFFERENT(
      "form-(alg-.*|crit-null|json-(bom|latin1|utf16)|parent-malformed|text-(sub-.*|.*-empty))",
      "issuer-not-after-.*|lifetime-(order-.*|type-.*|start-(iat|wrapped))",
      "scope-(value-.*|bound-number|max-alone-.*)|content-other-members",
      "signature-(alg|component|created(?!-missing)|expires|idempotency|parse|several|spelling)-.*",
      "signature-(changed-extra|cnf-number|covers-before-key)",
      "action-(decimal-.*|integer-.*|json-canonical)|currentness-minimum-unmet",
      "mandate-(form-null|optional-not-all)|consume-(open-other|other-(method|permit|target))"),
  REFERENCE(".*");

  private final Pattern ids;

  Marks(String... patterns) {
    ids = Pattern.compile(String.join("|", patterns));
  }

  static Marks of(String id) {
    return Arrays.stream(values())
        .filter(mark -> mark.ids.matcher(id).matches())
        .findFirst()
        .orElseThrow();
  }

  String rules() {
    return this == REFERENCE ? "reference" : "ours";
  }
}
