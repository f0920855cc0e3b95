package dev.boundpermit.system;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/**
 * Has 10,000 virtual threads verify at once, with SQLite and a signed log. It needs JDK 24 or
 * later.
 */
final class VirtualThreadLoad {
  private static final int THREADS = 10_000;

  /** Shows that a thread local would be found. */
  private static final ThreadLocal<String> CANARY = new ThreadLocal<>();

  private VirtualThreadLoad() {}

  public static void main(String[] arguments) throws Exception {
    PrintStream out = System.out;
    ThreadLocalSetters setters = new ThreadLocalSetters();
    System.setOut(setters);
    Agent agent = new Agent();
    List<Request> requests =
        IntStream.rangeClosed(0, THREADS)
            .parallel()
            .mapToObj(i -> agent.order().request())
            .toList();
    try (JdbcConsumeStore store =
            JdbcConsumeStore.builder()
                .assumeFirstStart(true)
                .timeout(Duration.ofMinutes(1))
                .sqlite(Path.of("permits.db"));
        AuditFile log = AuditFile.open(Path.of("audit.jsonl"), agent.recipientKey);
        Recording events = new Recording()) {
      PermitVerifier verifier =
          agent.verifier(store).audit(log).storeDeadline(Duration.ofMinutes(1)).build();
      // Loading a class pins, once.
      var unused = carryOut(verifier, requests.get(THREADS));
      events.enable("jdk.VirtualThreadPinned").withoutThreshold().withStackTrace();
      events.start();
      ExecutorService threads =
          (ExecutorService)
              Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
      CountDownLatch started = new CountDownLatch(THREADS);
      List<Callable<String>> calls = new ArrayList<>();
      for (Request request : requests.subList(0, THREADS)) {
        calls.add(
            () -> {
              started.countDown();
              started.await();
              return carryOut(verifier, request);
            });
      }
      Map<String, Integer> outcomes = new TreeMap<>();
      for (Future<String> done : threads.invokeAll(calls)) {
        outcomes.merge(done.get(), 1, Integer::sum);
      }
      threads.submit(() -> CANARY.set("seen")).get();
      events.stop();
      events.dump(Path.of("events.jfr"));
      List<RecordedEvent> pinned =
          RecordingFile.readAllEvents(Path.of("events.jfr")).stream()
              .filter(
                  event ->
                      !event.getString("pinnedReason").matches(".*(<clinit>|initialization of).*"))
              .toList();
      out.println(outcomes + ", pinned: " + pinned + ", thread locals: " + setters.classes());
    }
  }

  private static String carryOut(PermitVerifier verifier, Request request) {
    Verdict verdict = verifier.verify(request);
    return verdict instanceof Verified verified
        ? verified
            .effected("t-1", Response.json(201, "{}"))
            .storeFailure()
            .map(Object::toString)
            .orElse("stored")
        : verdict.toString();
  }
}
