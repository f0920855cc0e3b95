package dev.boundpermit.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.fixtures.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.stream.Collectors;

/** A folder in which a page's examples are run, with a {@code ./permit} of this build. */
record Scratch(Path folder) {
  private static final String PLACE = "// EXAMPLE";
  private static final String NEXT_BLOCK = "NEXT-BLOCK-OF-THE-PAGE";

  /** The list goes through a file because some shells show no jobs to a subshell. */
  private static final String STOP_SERVERS_AT_EXIT =
      "trap 'jobs -p > jobs.pid; kill $(cat jobs.pid) 2>/dev/null || true; wait' EXIT";

  void follow(Page page) throws Exception {
    if (page.blocks().stream().anyMatch(block -> block.language().equals("js"))) {
      assumeTrue(shell("command -v node || true").contains("node"), "node is not on the path");
    }
    if (page.blocks().stream().anyMatch(block -> block.text().contains("sqlite3 "))) {
      assumeTrue(shell("command -v sqlite3 || true").contains("sqlite3"), "there is no sqlite3");
    }
    if (page.blocks().stream().anyMatch(block -> block.text().contains("vault server"))) {
      assumeTrue(shell("command -v vault || true").contains("vault"), "there is no vault");
    }
    installCommand();
    String output = "";
    List<String> java = new ArrayList<>();
    for (Page.Block block : page.blocks()) {
      if (block.title() != null) {
        Files.writeString(folder.resolve(block.title()), block.text());
        continue;
      } else if (block.source() != null) {
        assertThat(Page.ROOT.resolve(block.source()))
            .content(UTF_8)
            .containsIgnoringWhitespaces(block.text());
        continue;
      }
      switch (block.language()) {
        case "sh" -> output = shell(block.text());
        case "text" -> assertThat(output).contains(block.text());
        case "java" -> java.add(block.text());
        default -> assertThat(block.language()).isIn("console", "xml");
      }
    }
    if (!java.isEmpty()) {
      Files.writeString(folder.resolve("Example.java"), program(page, java));
      shell(java() + " Example.java");
    }
  }

  /**
   * Runs all the page's commands in one shell, as a reader does in one terminal, so that variables
   * and background servers last from one block to the next.
   */
  void followInOneShell(Page page) throws Exception {
    installCommand();
    List<String> script = new ArrayList<>();
    for (Page.Block block : page.blocks()) {
      if (block.language().equals("sh")) {
        script.add("echo " + NEXT_BLOCK + "\n" + block.text());
      }
    }
    List<String> outputs = List.of(shell(String.join("\n", script)).split(NEXT_BLOCK, -1));
    int blocksRun = 0;
    for (Page.Block block : page.blocks()) {
      switch (block.language()) {
        case "sh" -> blocksRun++;
        case "text" -> assertThat(outputs.get(blocksRun)).contains(block.text().stripTrailing());
        default -> assertThat(block.language()).isEqualTo("console");
      }
    }
  }

  private void installCommand() throws Exception {
    Files.writeString(
        folder.resolve("permit"), "#!/bin/sh\nexec " + java() + ' ' + command() + " \"$@\"\n");
    shell("chmod +x permit");
  }

  private static String java() {
    return ChildJvm.command().stream().map(word -> "'" + word + "' ").collect(Collectors.joining())
        + "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED";
  }

  private static String command() {
    return ChildJvm.commandJar()
        .map(jar -> "-jar '" + jar + "'")
        .orElse("dev.boundpermit.cli.Main");
  }

  private static String program(Page page, List<String> examples) throws IOException {
    String name = Path.of(page.name()).getFileName().toString().replace(".md", ".txt");
    String program = resource("imports.txt") + resource(name);
    for (String example : examples) {
      assertThat(program).as("a place for each example").contains(PLACE);
      program = program.replaceFirst(PLACE, Matcher.quoteReplacement(example));
    }
    assertThat(program).as("an example for each place").doesNotContain(PLACE);
    return program;
  }

  private static String resource(String name) throws IOException {
    return Files.readString(Path.of("src/test/resources", name));
  }

  @CanIgnoreReturnValue
  private String shell(String script) throws Exception {
    Path log = folder.resolve("output.log");
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-ec", STOP_SERVERS_AT_EXIT + '\n' + script)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("CLASSPATH", ChildJvm.classPath());
    Process process = builder.start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).as(script).isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
    String output = Files.readString(log);
    assertThat(process.exitValue()).as("%s%n%s", script, output).isZero();
    return output;
  }
}
