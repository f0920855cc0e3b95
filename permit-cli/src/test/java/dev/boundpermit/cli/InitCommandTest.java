package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
@Tag("once")
class InitCommandTest {
  private static final Path ORDERS = Path.of("src/test/resources/orders.openapi.yaml");

  /** Goes on where the printed commands end: it proposes a write, grants it, and sends it. */
  private static final String WRITE =
      """
      url=http://127.0.0.1:$proxy/v1/orders
      echo '{"currency": "EUR", "adjustment": -5, "lines": [{"qty": 2}]}' > order.json
      member() { sed -E "s/.*\\"$1\\":\\"?([^\\",}]*).*/\\1/"; }
      ask() {
        curl -sS -H "Authorization: Bearer $(cat agent.key)" "http://127.0.0.1:$decider/v1/decide" -d '{'"$1"'
          "action_type": "orders.create", "params": '"$(cat order.json)"',
          "presented_audience": "'"$AUDIENCE"'", "presenter_key_thumbprint": "'"$(member kid < agent.pub.jwk)"'"}'
      }
      id=$(ask '' | member approval_id)
      permit decider approvals grant "$id" --db decider.db --key issuer.jwk
      ask '"approval_ref": '"$id," | member bound_permit > permit.txt
      permit sign --key agent.jwk --permit permit.txt --url "$url" --body order.json --headers |
        curl -sS -H @- --data-binary @order.json "$url"
      """;

  @TempDir Path folder;
  private final List<String> received = new CopyOnWriteArrayList<>();

  private Run init(Object file, Object... more) {
    return CommandFixture.run(
        more,
        "init",
        "--openapi",
        file,
        "--audience",
        "https://api.example",
        "--out",
        folder.resolve("new/out"));
  }

  private Run initText(String name, String text) throws IOException {
    return init(Files.writeString(folder.resolve(name), text));
  }

  private HttpServer startApi() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          received.add(
              exchange.getRequestMethod()
                  + ' '
                  + exchange.getRequestURI()
                  + ' '
                  + exchange.getRequestHeaders().getFirst("AADP-Verified-Type"));
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    server.start();
    return server;
  }

  @Test
  void itWritesFilesThatLoadAndKeysThatOnlyTheOwnerReads() throws IOException {
    assertThat(init(ORDERS).result())
        .contains(
            "Operations covered: 9 of 10.",
            "Closed: orders.search (GET /orders/search): it reads the cookie",
            "See notes.txt");
    Path out = folder.resolve("new/out");
    assertThat(out.toFile().list()).hasSize(9);
    assertThat(Run.of("decider", "check", out.resolve("policies.yaml")).result())
        .startsWith("ok: ")
        .hasLineCount(1);
    assertThat(Trust.load(out.resolve("trust.yaml")).actionTypes()).hasSize(10);
    for (String name : List.of("issuer", "agent", "recipient")) {
      Path key = out.resolve(name + ".jwk");
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(key)))
          .isEqualTo("rw-------");
      assertThat(out.resolve(name + ".pub.jwk"))
          .hasContent(Run.of("pubkey", "--key", key).result());
    }
    assertThat(out.resolve("policies.yaml"))
        .content()
        .contains(Files.readString(out.resolve("recipient.pub.jwk")));
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "PERMIT_TEST_SERVERS", matches = "true")
  void thePrintedCommandsStartBothServersAndAReadAndAnApprovedWritePass() throws Exception {
    String audience = "https://api.example/it's$(x)";
    Path out = folder.resolve("-it's $(odd) `PERMIT` \"?#\\ \n");
    String printed =
        Run.of("init", "--openapi", ORDERS, "--audience", audience, "--out", out).result();
    Path permit =
        Files.writeString(
            folder.resolve("permit"),
            "#!/bin/sh\nexec \"$JAVA_HOME/bin/java\" -XX:TieredStopAtLevel=1 dev.boundpermit.cli.Main \"$@\"\n");
    assertThat(permit.toFile().setExecutable(true)).isTrue();
    Path log = folder.resolve("output.log");
    Path script =
        Files.writeString(
            folder.resolve("next.sh"),
            "trap 'jobs -p > jobs.pid; kill $(cat jobs.pid); wait' EXIT"
                + printed.substring(printed.indexOf("\n\n"))
                + WRITE);
    ProcessBuilder shell =
        new ProcessBuilder("sh", "-e", script.toString())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    HttpServer api = startApi();
    shell
        .environment()
        .putAll(
            Map.of(
                "PATH", folder + ":" + System.getenv("PATH"),
                "JAVA_HOME", System.getProperty("java.home"),
                "CLASSPATH", System.getProperty("java.class.path"),
                "AUDIENCE", audience,
                "API_URL", "http://127.0.0.1:" + api.getAddress().getPort(),
                "DECIDER_PORT", String.valueOf(Ports.claim()),
                "PROXY_PORT", String.valueOf(Ports.claim())));
    Process process = shell.start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      api.stop(0);
    }
    assertThat(received)
        .as(Files.readString(log))
        .containsExactly("GET /v1/orders orders.list/1", "POST /v1/orders orders.create/1");
    assertThat(log).content().contains("No proposal is pending.", "is granted.");
    assertThat(out.resolve("permits.db")).exists();
  }

  @Test
  void itReadsNothingButTheOneFile() throws IOException {
    Path other = Files.writeString(folder.resolve("other.yaml"), "{enum: [secret]}");
    HttpServer server = startApi();
    String url = "http://127.0.0.1:" + server.getAddress().getPort();
    try {
      Run run =
          initText(
              "api.yaml",
              """
              openapi: 3.1.0
              jsonSchemaDialect: URL/dialect
              servers: [{url: URL}]
              paths:
                /closed: {get: {parameters: [{$ref: "URL/parameter"}]}}
                /open:
                  get:
                    parameters:
                      - {name: a, in: query, schema: {$id: "URL/id", $ref: "URL/schema"}}
                      - {name: b, in: query, schema: {$ref: other.yaml}}
                      - {name: c, in: query, schema: {$ref: "FILE"}}
              """
                  .replace("URL", url)
                  .replace("FILE", other.toUri().toString()));
      assertThat(run.result())
          .contains("Closed: get-closed", "is outside this file", "could not be carried over: 3.");
    } finally {
      server.stop(0);
    }
    assertThat(received).isEmpty();
    assertThat(folder.resolve("new/out/trust.yaml")).content().doesNotContain("secret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"agent.jwk", "notes.txt", "policies.yaml.new"})
  void itOverwritesNothingAndLeavesNothing(String name) throws IOException {
    Path out = Files.createDirectories(folder.resolve("new/out"));
    Files.writeString(out.resolve(name), "mine");
    init(ORDERS).complains(name, "never overwritten");
    assertThat(out.toFile().list()).containsExactly(name);
    assertThat(out.resolve(name)).hasContent("mine");
  }

  @Test
  void itDoesNotWriteThroughALink() throws IOException {
    Files.createSymbolicLink(
        Files.createDirectories(folder.resolve("new/out")).resolve("issuer.jwk"),
        folder.resolve("elsewhere"));
    init(ORDERS).complains("issuer.jwk", "never overwritten");
    assertThat(folder.resolve("elsewhere")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a.json | {"swagger": "2.0"}                                      | Swagger 2
          a.json | {"openapi": "3.2.0"}                                    | reads 3.0 and 3.1
          a.json | {"openapi": "3.1.0", "openapi": "3.1.0"}                | openapi
          a.json | {"openapi": "3.1.0"} x                                  | line 1
          a.json | {"openapi": "3.1.0", "x": 1e99999999999}                | a.json
          a.yaml | ``                                                      | not an OpenAPI file
          a.yaml | {openapi: 3.1.0, webhooks: {}}                          | no operation
          a.yaml | {openapi: 3.1.0, paths: {/a: {}, /a: {}}}               | "/a" is given twice
          a.yaml | {openapi: 3.1.0, paths: {/a: {$ref: a.yaml}}}           | bundle the files
          a.yaml | {openapi: 3.1.0, paths: {/a: {GET: {}}}}                | method in lower case
          a.yaml | {openapi: 3.1.0, paths: {/a;b: {get: {}}}}              | none of its operations
          a.yaml | {openapi: 3.1.0, paths: !include paths.yaml}            | the tag "!include"
          a.yaml | {openapi: 3.1.0, paths: !!java.net.URL [x]}             | not valid YAML
          a.yaml | {openapi: 3.1.0, paths: &a [*a]}                        | aliases written out
          a.yaml | {openapi: [                                             | line 1: not valid YAML
          """)
  void aFileThatCannotBeUsedIsRefusedWithTheCause(String name, String text, String cause)
      throws IOException {
    initText(name, text).complains(name, cause);
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void aFileThatIsTooLargeInAnyWayIsRefused() throws IOException {
    String bomb =
        IntStream.range(0, 30)
            .mapToObj(i -> "a%d: &a%1$d [*a%d, *a%2$d, *a%2$d]\n".formatted(i + 1, i))
            .collect(Collectors.joining("", "a0: &a0 x\n", ""));
    initText("bomb.yaml", bomb).complains("aliases written out");
    initText("line.yaml", "a: " + "b".repeat(300_000)).complains("a line of YAML is longer");
    initText("deep.json", "{\"a\":".repeat(1000)).complains("deep.json", "200");
    initText("large.json", " ".repeat(32 * 1024 * 1024 + 1))
        .complains("larger than 33554432 bytes");
    initText(
            "many.json",
            IntStream.range(0, 5001)
                .mapToObj(i -> "\"/" + i + "\": {\"get\": {}}")
                .collect(Collectors.joining(",", "{\"openapi\": \"3.0.0\", \"paths\": {", "}}")))
        .complains("5001 operations");
  }

  @Test
  void textFromTheFileCannotCommandTheTerminalOrTheShell() throws IOException {
    String file =
        "\uFEFFopenapi: 3.1.0\r\npaths:\r\n  \"/$(a)'b\": {get: {}}\r\n  \"/c;\\e[2J\\nrm\": {get: {}}\r\n";
    assertThat(initText("api.yaml", file).result())
        .contains("/c;\\u001b[2J\\u000arm", "$proxy'/$(a)'\\''b'\n")
        .doesNotContain("\u001b", "\nrm");
    assertThat(folder.resolve("new/out/notes.txt")).content().doesNotContain("\u001b");
  }

  @Test
  void theResultCanBeJson() {
    assertThat(init(ORDERS, "--json").json())
        .containsEntry("covered", BigInteger.valueOf(9))
        .containsKeys("closed", "next", "files");
  }

  @Test
  void wrongOptionsAreRefused() {
    init(ORDERS, "--base-path", "v1").complains("--base-path");
    Run.of("init", "--openapi", ORDERS, "--audience", "https://me:pw@api.example", "--out", folder)
        .complains("--audience");
    assertThat(folder).isEmptyDirectory();
  }
}
