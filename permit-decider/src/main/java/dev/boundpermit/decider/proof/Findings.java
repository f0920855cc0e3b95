package dev.boundpermit.decider.proof;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the checks of one proof, and the values that they have covered. */
final class Findings {
  final List<ProofCheck> checks = new ArrayList<>();
  @Nullable SignedRoot anchor;
  @Nullable String rowHash;
  @Nullable String row;
  @Nullable DecisionStory story;

  static ProofCheck.Result weaker(ProofCheck.Result one, ProofCheck.Result other) {
    return one.compareTo(other) <= 0 ? one : other;
  }

  void add(String name, ProofCheck.Result result, String detail) {
    checks.add(new ProofCheck(name, result, Text.printable(detail)));
  }

  void fail(String name, String detail) {
    add(name, ProofCheck.Result.FAILED, detail);
  }

  boolean hasFailed() {
    return weakest() == ProofCheck.Result.FAILED;
  }

  ProofCheck.Result weakest() {
    return checks.stream()
        .map(ProofCheck::result)
        .reduce(ProofCheck.Result.NOT_PROVEN, Findings::weaker);
  }
}
