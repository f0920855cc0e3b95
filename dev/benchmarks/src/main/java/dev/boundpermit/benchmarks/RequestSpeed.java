package dev.boundpermit.benchmarks;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.nio.file.Path;
import java.security.Provider;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A verified request on the memory store, beside its floor and beside other implementations. */
final class RequestSpeed {
  private static final int TURN = 32;

  private final Traffic traffic = new Traffic();
  private final Ratio.Side ours = Ratio.times(TURN, new VerifiedRequest(traffic)::verify);
  private final String name;
  private final @Nullable Provider provider;

  private RequestSpeed(String name, @Nullable Provider provider) {
    if (!VerificationKey.provider().startsWith(provider == null ? "BouncyCastle" : "Amazon")) {
      throw new IllegalStateException("the checks are done by " + VerificationKey.provider());
    }
    this.name = name;
    this.provider = provider;
  }

  static void onBouncyCastle(Path folder) throws Exception {
    RequestSpeed speed = new RequestSpeed("BouncyCastle", null);
    speed.floor(1.10);
    speed.allocation();
    speed.emptyQuery();
    speed.others(folder, 2, 4);
    speed.twoThreads();
    OtherRequests.run(speed.traffic);
    WarmStatus.run(folder, speed.traffic);
  }

  static void onCorretto(Path folder) throws Exception {
    RequestSpeed speed = new RequestSpeed("Corretto", AmazonCorrettoCryptoProvider.INSTANCE);
    speed.floor(1.20);
    speed.allocation();
    speed.emptyQuery();
    speed.others(folder, 4.5, 9);
    speed.twoThreads();
  }

  private void floor(double target) throws Exception {
    Ratio.byTurns(Ratio.times(TURN, new BareChecks(traffic, provider)::check), ours, 16, 5)
        .atMost(target, name + ": a verified request, over its two bare checks");
  }

  private void allocation() throws Exception {
    int count = traffic.requests.size();
    Ratio.of(
            (Ratio.bytes(Ratio.times(count, new VerifiedRequest(traffic)::verify))
                    - Ratio.bytes(Ratio.times(count, new BareChecks(traffic, provider)::check)))
                / count
                / Traffic.KIB)
        .atMost(16, name + ": KB allocated beyond the bare checks");
  }

  private void emptyQuery() throws Exception {
    Ratio.byTurns(
            ours, Ratio.times(TURN, new VerifiedRequest(Traffic.withEmptyQuery())::verify), 2, 3)
        .atMost(1.4, name + ": a request signed with an empty @query, over one with ?");
  }

  private void others(Path folder, double overOnedoor, double overNimbus) throws Exception {
    Optional<String> python = Onedoor.python();
    if (python.isPresent()) {
      try (Onedoor onedoor = new Onedoor(python.get(), traffic, folder)) {
        Ratio.byTurns(ours, () -> onedoor.verify(TURN), 2, 3)
            .atLeast(overOnedoor, name + ": times as fast as onedoor 0.8.1");
      }
    }
    Ratio.byTurns(ours, Ratio.times(TURN, new HandWritten(traffic)::verify), 6, 3)
        .atLeast(overNimbus, name + ": times as fast as Nimbus and the JDK");
  }

  /** Both threads use one verifier and one store. */
  private void twoThreads() throws Exception {
    int count = 1024;
    List<BareChecks> floors =
        List.of(new BareChecks(traffic, provider), new BareChecks(traffic, provider));
    IntFunction<Ratio.Side> bare =
        threads ->
            () ->
                Callers.run(
                    threads,
                    threads,
                    i -> Ratio.times(count / threads, floors.get(i)::check).run());
    IntFunction<Ratio.Side> verified =
        threads ->
            () -> {
              PermitVerifier verifier = traffic.verifier(MemoryConsumeStore.create());
              Callers.run(
                  threads, count, i -> VerifiedRequest.carryOut(verifier, traffic.requests.get(i)));
            };
    double[] rounds = new double[11];
    for (int i = 0; i < rounds.length; i++) {
      rounds[i] = gain(verified) / gain(bare);
    }
    Ratio.of(rounds)
        .atLeast(0.9, name + ": the gain from a second thread, over the bare checks' gain");
  }

  private static double gain(IntFunction<Ratio.Side> onThreads) throws Exception {
    return Ratio.nanos(onThreads.apply(1)) / Ratio.nanos(onThreads.apply(2));
  }
}
