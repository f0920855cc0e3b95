package dev.boundpermit.benchmarks;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs the floor and the verifier by turns, each in a new JVM, so that a machine that slows down
 * slows both. It prints each round, and the medians.
 */
public final class Ratios {
  static final int REQUESTS = 4096;
  private static final int ROUNDS = 5;

  private record Cost(double micros, double bytes) {}

  private Ratios() {}

  /**
   * Runs the rounds, or the benchmark that the argument names: {@code filter}, {@code status} or
   * {@code turns}.
   */
  public static void main(String[] arguments) throws Exception {
    System.out.printf(
        "Java %s, %d cores%n", Runtime.version(), Runtime.getRuntime().availableProcessors());
    if (List.of(arguments).equals(List.of("filter"))) {
      ThroughTheFilter.run();
      return;
    } else if (List.of(arguments).equals(List.of("audit"))) {
      AuditSpeed.run(Files.createTempDirectory(Path.of("benchmarks", "target"), "audit"));
      return;
    } else if (List.of(arguments).equals(List.of("status"))) {
      WarmStatus.run();
      return;
    } else if (List.of(arguments).equals(List.of("turns"))) {
      System.out.println(
          "verified / two bare checks: "
              + Turns.ratio(new BareChecks()::check, new VerifiedRequest()::run));
      return;
    }
    System.out.println("round  bare us  verified us  ratio  bytes beyond");
    double[] ratios = new double[ROUNDS];
    double[] bytes = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      Cost floor = measure(BareChecks.class);
      Cost verified = measure(VerifiedRequest.class);
      ratios[round] = verified.micros() / floor.micros();
      bytes[round] = verified.bytes() - floor.bytes();
      System.out.printf(
          Locale.ROOT,
          "%5d  %7.1f  %11.1f  %5.2f  %12.0f%n",
          round + 1,
          floor.micros(),
          verified.micros(),
          ratios[round],
          bytes[round]);
    }
    System.out.printf(
        Locale.ROOT,
        "Medians: a verified request costs %.2f times its two bare checks, and allocates %.0f bytes beyond them.%n",
        median(ratios),
        median(bytes));
  }

  private static Cost measure(Class<?> benchmark) throws RunnerException {
    RunResult result =
        new Runner(
                new OptionsBuilder()
                    .include(Pattern.quote(benchmark.getName()))
                    .mode(Mode.AverageTime)
                    .timeUnit(TimeUnit.MICROSECONDS)
                    .forks(1)
                    // On two cores the compiler needs over ten seconds.
                    .warmupIterations(20)
                    .warmupTime(TimeValue.seconds(1))
                    .measurementIterations(5)
                    .measurementTime(TimeValue.seconds(1))
                    .addProfiler(GCProfiler.class)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .runSingle();
    return new Cost(
        result.getPrimaryResult().getScore(),
        requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm")).getScore());
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
