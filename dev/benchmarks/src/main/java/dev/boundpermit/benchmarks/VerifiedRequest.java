package dev.boundpermit.benchmarks;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** All that an API does for a request: builds it, verifies it and stores the result, in memory. */
@State(Scope.Thread)
public class VerifiedRequest {
  private static final Response RESPONSE = Response.json(201, "{\"transfer\":\"t-1\"}");

  private final Traffic traffic;
  private PermitVerifier verifier;
  private int next;

  /** Takes the usual traffic. */
  public VerifiedRequest() {
    this(new Traffic());
  }

  VerifiedRequest(Traffic traffic) {
    this.traffic = traffic;
    verifier = traffic.verifier(MemoryConsumeStore.create());
  }

  /** Verifies the next request. The store keeps the result, so no work can be optimized away. */
  @Benchmark
  public void verify() {
    if (next == traffic.requests.size()) {
      next = 0;
      verifier = traffic.verifier(MemoryConsumeStore.create());
    }
    carryOut(verifier, traffic.requests.get(next++));
  }

  /** Fails unless the request is verified and its result stored. */
  static void carryOut(PermitVerifier verifier, Traffic.Sent sent) {
    Verdict verdict = verifier.verify(sent.request());
    if (!(verdict instanceof Verified verified)
        || verified.effected("t-1", RESPONSE).storeFailure().isPresent()) {
      throw new IllegalStateException("a request failed: " + verdict);
    }
  }
}
