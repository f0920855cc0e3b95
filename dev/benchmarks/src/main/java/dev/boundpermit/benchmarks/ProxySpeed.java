package dev.boundpermit.benchmarks;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The processor time of a whole payment through the proxy, when it is new and when it is warm. */
final class ProxySpeed {
  static final int FIRST = 15_000;
  static final int WARM_UP = 30_000;
  static final int TURN = 5000;
  static final int ROUNDS = 7;

  private ProxySpeed() {}

  static void run(Path folder) throws Exception {
    try (OpenSsl openSsl = new OpenSsl(new Traffic(1, Traffic.KIB, 8, null).requests.get(0));
        RunningProxy proxy = new RunningProxy(folder, "jdbc:sqlite:permits.db")) {
      double first = proxy.pay(FIRST, Records.CALLERS).nanos();
      var unusedWarmUp = proxy.pay(WARM_UP, Records.CALLERS);
      var unused = openSsl.nanosOfAPayment(TURN);
      double[] warm = new double[ROUNDS];
      double[] floor = new double[ROUNDS];
      for (int i = 0; i < ROUNDS; i++) {
        warm[i] = proxy.pay(TURN, Records.CALLERS).nanos();
        floor[i] = openSsl.nanosOfAPayment(TURN / 2);
      }
      Ratio.of(IntStream.range(0, ROUNDS).mapToDouble(i -> warm[i] / floor[i]).toArray())
          .atMost(1.3, "the proxy's processor time for a payment, over OpenSSL's signatures");
      Ratio.of(Arrays.stream(warm).map(nanos -> first / nanos).toArray())
          .atMost(2, "its first 15,000 payments, over warm ones");
      Ratio.of(warm).times(1e-3).show("µs of a warm payment");
      Ratio.of(floor).times(1e-3).show("µs of OpenSSL's two checks and one signature");
    }
  }
}
