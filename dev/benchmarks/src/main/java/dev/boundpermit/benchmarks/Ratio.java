package dev.boundpermit.benchmarks;

import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The median of some rounds' ratios, and their range. */
record Ratio(double median, double least, double most) {
  /** One side of a comparison. It does a turn's work. */
  interface Side {
    void run() throws Exception;
  }

  static Ratio of(double... rounds) {
    double[] sorted = Arrays.stream(rounds).sorted().toArray();
    return new Ratio(sorted[sorted.length / 2], sorted[0], sorted[sorted.length - 1]);
  }

  /**
   * Returns the second's time as a multiple of the first's. They take turns, because a shared
   * machine's speed changes from second to second, and this way it changes for both.
   */
  static Ratio byTurns(Side first, Side second, double warmUpSeconds, double seconds)
      throws Exception {
    var unused = round(first, second, warmUpSeconds * 1e9);
    double[] rounds = new double[7];
    for (int i = 0; i < rounds.length; i++) {
      rounds[i] = round(first, second, seconds * 1e9 / rounds.length);
    }
    return of(rounds);
  }

  Ratio times(double factor) {
    return new Ratio(median * factor, least * factor, most * factor);
  }

  static Ratio highest(Ratio... ratios) {
    return Collections.max(List.of(ratios), Comparator.comparingDouble(Ratio::median));
  }

  static Side times(int count, Side side) {
    return () -> {
      for (int i = 0; i < count; i++) {
        side.run();
      }
    };
  }

  /** Returns how much this thread allocates for it. */
  static double bytes(Side side) throws Exception {
    com.sun.management.ThreadMXBean threads =
        ManagementFactory.getPlatformMXBean(com.sun.management.ThreadMXBean.class);
    long before = threads.getCurrentThreadAllocatedBytes();
    side.run();
    return (double) (threads.getCurrentThreadAllocatedBytes() - before);
  }

  static double nanos(Side side) throws Exception {
    long start = System.nanoTime();
    side.run();
    return (double) (System.nanoTime() - start);
  }

  void atMost(double target, String measure) {
    print(measure, "at most " + plain(target), median <= target);
  }

  void atLeast(double target, String measure) {
    print(measure, "at least " + plain(target), median >= target);
  }

  void show(String measure) {
    print(measure, "", true);
  }

  private void print(String measure, String target, boolean holds) {
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %s | %s |%n",
        measure,
        plain(median),
        least == most ? "" : plain(least) + " to " + plain(most),
        holds ? target : target + ": **missed**");
  }

  private static String plain(double value) {
    return new BigDecimal(value)
        .round(new MathContext(3))
        .toPlainString()
        .replaceFirst("(\\.\\d*?[1-9])0+$|\\.0+$", "$1");
  }

  private static double round(Side first, Side second, double nanos) throws Exception {
    double firstNanos = 0;
    double secondNanos = 0;
    do {
      firstNanos += nanos(first);
      secondNanos += nanos(second);
    } while (firstNanos + secondNanos < nanos);
    return secondNanos / firstNanos;
  }
}
