package dev.boundpermit.benchmarks;

import dev.boundpermit.fixtures.ChildProcess;
import java.time.Duration;
import java.util.stream.Stream;

/** Reads how much processor time another process has used, to about 10 ms. */
final class ProcessorTime {
  private ProcessorTime() {}

  /** Returns the nanoseconds of the process and of its running descendants. */
  static long of(ChildProcess child) {
    ProcessHandle process = ProcessHandle.of(child.id()).orElseThrow();
    return Stream.concat(Stream.of(process), process.descendants())
        .flatMap(each -> each.info().totalCpuDuration().stream())
        .mapToLong(Duration::toNanos)
        .sum();
  }
}
