package dev.boundpermit.benchmarks;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * {@code ./permit serve} with its default settings and a key for confirmations, before a service
 * that answers at once.
 */
final class RunningProxy implements AutoCloseable {
  /**
   * What some payments cost.
   *
   * @param nanos the proxy's processor time for one, on all its threads and in the kernel
   */
  record Cost(double nanos, Load load) {}

  private final Agent agent = new Agent();
  private final InstantService service = new InstantService(Load.CALLERS);
  private final int port = Ports.claim();
  private final ChildProcess process;
  private int paid;

  RunningProxy(Path folder, String store) throws IOException {
    agent.save(folder);
    process =
        ChildProcess.start(
                folder,
                Path.of("permit").toAbsolutePath(),
                List.of("serve", "--trust", "trust.yaml", "--key", "recipient.jwk"),
                List.of("--store", store, "--port", port, "--upstream", service.url()))
            .awaitOutput("listening");
  }

  /** Mints and signs the requests first, so that this takes nothing from the proxy. */
  Cost pay(int count, int callers) throws InterruptedException, ExecutionException {
    List<String> requests = Traffic.payments(agent, paid, count);
    paid += count;
    long before = ProcessorTime.of(process);
    Load load = Load.of(port, requests, callers);
    long nanos = ProcessorTime.of(process) - before;
    if (service.answered() != paid) {
      throw new IllegalStateException(service.answered() + " effects of " + paid + " payments");
    }
    return new Cost((double) nanos / count, load);
  }

  int paid() {
    return paid;
  }

  @Override
  public void close() throws IOException {
    process.close();
    service.close();
  }
}
