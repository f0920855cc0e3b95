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
import java.util.stream.Collectors;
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
  private static final int WARM_UP_THREADS = 1000;

  /** Shows that a thread local would be found. */
  private static final ThreadLocal<String> CANARY = new ThreadLocal<>();

  private VirtualThreadLoad() {}

  public static void main(String[] arguments) throws Exception {
    PrintStream out = System.out;
    ThreadLocalSetters setters = new ThreadLocalSetters();
    System.setOut(setters);
    Agent agent = new Agent();
    List<Request> requests =
        IntStream.range(0, THREADS + WARM_UP_THREADS)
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
      ExecutorService threads =
          (ExecutorService)
              Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
      // Loading a class pins, once, and some classes are needed only when callers contend.
      var unused = carryOut(verifier, requests.get(THREADS));
      var unusedToo = atOnce(threads, verifier, requests.subList(THREADS + 1, requests.size()));
      events.enable("jdk.VirtualThreadPinned").withoutThreshold().withStackTrace();
      events.start();
      Map<String, Integer> outcomes = atOnce(threads, verifier, requests.subList(0, THREADS));
      threads.submit(() -> CANARY.set("seen")).get();
      events.stop();
      events.dump(Path.of("events.jfr"));
      List<String> pinned =
          RecordingFile.readAllEvents(Path.of("events.jfr")).stream()
              .filter(
                  event ->
                      !event.getString("pinnedReason").matches(".*(<clinit>|initialization of).*"))
              .map(VirtualThreadLoad::describe)
              .filter(cause -> !cause.contains("ClassLoader.loadClass"))
              .distinct()
              .toList();
      out.println(outcomes + ", pinned: " + pinned + ", thread locals: " + setters.classes());
    }
  }

  private static Map<String, Integer> atOnce(
      ExecutorService threads, PermitVerifier verifier, List<Request> requests) throws Exception {
    CountDownLatch started = new CountDownLatch(requests.size());
    List<Callable<String>> calls = new ArrayList<>();
    for (Request request : requests) {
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
    return outcomes;
  }

  private static String describe(RecordedEvent pinned) {
    return pinned.getStackTrace().getFrames().stream()
        .map(frame -> frame.getMethod().getType().getName() + '.' + frame.getMethod().getName())
        .collect(Collectors.joining(" < ", pinned.getString("pinnedReason") + " in ", ""));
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
