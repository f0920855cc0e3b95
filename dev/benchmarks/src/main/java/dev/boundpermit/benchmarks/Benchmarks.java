package dev.boundpermit.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Runs the parts that are named, each in a new JVM, and prints one table of ratios. */
public final class Benchmarks {
  private static final String FOLDER = "benchmarks.folder";
  private static final String BOUNCY_CASTLE = "-Dboundpermit.corretto=false";

  private interface Body {
    void run(Path folder) throws Exception;
  }

  private record Part(String name, boolean byDefault, Body body, List<String> flags) {
    Part(String name, boolean byDefault, Body body, String... flags) {
      this(name, byDefault, body, List.of(flags));
    }
  }

  private static final List<Part> PARTS =
      List.of(
          new Part("proxy", true, ProxySpeed::run),
          new Part("starter", true, StarterSpeed::run),
          new Part("request", true, RequestSpeed::onBouncyCastle, BOUNCY_CASTLE),
          new Part("corretto", true, RequestSpeed::onCorretto),
          new Part("sqlite", true, SqliteSpeed::run, BOUNCY_CASTLE),
          new Part("servers", true, ServerSpeed::run),
          new Part(
              "million",
              true,
              MillionIds::run,
              BOUNCY_CASTLE,
              "-Xms3g",
              "-Xmx3g",
              "-XX:MaxGCPauseMillis=20"),
          new Part("start", true, StartUp::run),
          new Part("audit", false, AuditSpeed::run, "-Xmx64m"),
          new Part("decider", false, DeciderSpeed::overHttp),
          new Part("distant", false, DeciderSpeed::onADistantDatabase),
          new Part("sizing", false, Sizing::run),
          new Part("ledger", false, DeciderSpeed::onALongLedger),
          new Part("anchors", false, AnchorSpeed::run, "-Xmx64m"),
          new Part("studio", false, StudioSpeed::run),
          new Part("limits", false, LimitsSpeed::run),
          new Part("mcp", false, McpSpeed::run),
          new Part("routes", false, RoutingSpeed::run),
          new Part("filter", false, ThroughTheFilter::run),
          new Part("overload", false, Overload::run),
          new Part("soak", false, Soak::run));

  private Benchmarks() {}

  /** Takes the names of parts, or {@code jmh} and JMH's own arguments. */
  public static void main(String[] arguments) throws Exception {
    List<String> names = List.of(arguments);
    String folder = System.getProperty(FOLDER);
    if (folder != null) {
      named(names.get(0)).body().run(Path.of(folder));
    } else if (names.indexOf("jmh") == 0) {
      org.openjdk.jmh.Main.main(Arrays.copyOfRange(arguments, 1, arguments.length));
    } else {
      runAll(
          names.isEmpty()
              ? PARTS.stream().filter(Part::byDefault).toList()
              : names.stream().map(Benchmarks::named).toList());
    }
  }

  static Path java() {
    return Path.of(System.getProperty("java.home"), "bin", "java");
  }

  private static Part named(String name) {
    return PARTS.stream()
        .filter(part -> part.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "the parts are " + PARTS.stream().map(Part::name).toList()));
  }

  private static void runAll(List<Part> parts) throws IOException, InterruptedException {
    long start = System.nanoTime();
    System.out.printf(
        "Java %s, %d cores%n%n| Measure | Median | Range | Target |%n|---|---|---|---|%n",
        Runtime.version(), Runtime.getRuntime().availableProcessors());
    for (Part part : parts) {
      // Not in the system's temporary folder, which may be in memory.
      Path folder =
          Files.createTempDirectory(
              Path.of("dev", "benchmarks", "target").toAbsolutePath(), part.name());
      List<String> command =
          new ArrayList<>(List.of(java().toString(), "-D" + FOLDER + '=' + folder));
      command.addAll(part.flags());
      command.addAll(List.of("-jar", System.getProperty("java.class.path"), part.name()));
      int code = new ProcessBuilder(command).inheritIO().start().waitFor();
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
      if (code != 0) {
        throw new IllegalStateException("the part " + part.name() + " failed");
      }
    }
    System.out.printf("%nIt took %d s.%n", Duration.ofNanos(System.nanoTime() - start).toSeconds());
  }
}
