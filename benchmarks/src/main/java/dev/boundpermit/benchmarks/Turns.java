package dev.boundpermit.benchmarks;

import java.util.Arrays;
import java.util.Locale;

/**
 * Compares two kinds of request in one JVM, in turns of a few milliseconds. A shared machine's
 * speed changes from second to second, and this way it changes for both.
 */
final class Turns {
  private static final int TURN = 16;
  private static final int WARM_UP_ROUNDS = 12;
  private static final int ROUNDS = 15;

  private Turns() {}

  /** Returns the second's cost as a multiple of the first's, in words. */
  static String ratio(Runnable first, Runnable second) {
    double[] ratios = new double[WARM_UP_ROUNDS + ROUNDS];
    for (int round = 0; round < ratios.length; round++) {
      // Each round has a new verifier, whose first turn fetches what it needs.
      var unused = turn(first) + turn(second);
      double firstNanos = 0;
      double secondNanos = 0;
      for (int done = TURN; done < Ratios.REQUESTS; done += TURN) {
        firstNanos += turn(first);
        secondNanos += turn(second);
      }
      ratios[round] = secondNanos / firstNanos;
    }
    double[] measured = Arrays.stream(ratios).skip(WARM_UP_ROUNDS).sorted().toArray();
    return String.format(
        Locale.ROOT,
        "%.3f (%d rounds, from %.3f to %.3f)",
        measured[ROUNDS / 2],
        ROUNDS,
        measured[0],
        measured[ROUNDS - 1]);
  }

  private static double turn(Runnable side) {
    long start = System.nanoTime();
    for (int i = 0; i < TURN; i++) {
      side.run();
    }
    return (double) (System.nanoTime() - start);
  }
}
