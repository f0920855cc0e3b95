package dev.boundpermit.benchmarks;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** All that an API does for a request: builds it, verifies it and stores the result, in memory. */
@State(Scope.Thread)
public class VerifiedRequest {
  private final Traffic traffic;
  private final Trust trust;
  private final Response response = Response.json(201, "{\"transfer\":\"t-1\"}");
  private PermitVerifier verifier;
  private int next;

  /** Takes time-bounded permits. */
  public VerifiedRequest() {
    this(new Traffic(Ratios.REQUESTS, null));
  }

  VerifiedRequest(Traffic traffic) {
    this.traffic = traffic;
    trust = traffic.trust();
    verifier = withEmptyStore();
  }

  /** Verifies the next request, and fails on any other verdict. */
  @Benchmark
  public Conclusion verify() {
    if (next == Ratios.REQUESTS) {
      next = 0;
      verifier = withEmptyStore();
    }
    Traffic.Sent sent = traffic.requests.get(next++);
    Request.Builder request = Request.builder("POST", Traffic.HOST, Traffic.PATH).body(sent.body());
    sent.fields().forEach(request::header);
    Verdict verdict = verifier.verify(request.build());
    if (verdict instanceof Verified verified) {
      return verified.effected("t-1", response);
    }
    throw new IllegalStateException(verdict.toString());
  }

  /** Does the same outside JMH. The store keeps the result, so no work can be optimized away. */
  void run() {
    var unused = verify();
  }

  private PermitVerifier withEmptyStore() {
    return PermitVerifier.builder()
        .trust(trust)
        .store(MemoryConsumeStore.create())
        .clock(Traffic.CLOCK)
        .build();
  }
}
