package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DerivingCommandsTest {
  private static final Object[] SEARCH = {
    "--method", "GET", "--url", "https://api.example/orders?tag=a&tag=b", "-H", "X-Tenant-Id: acme"
  };

  private CommandFixture files;

  @BeforeEach
  void anApiWithListsAndUploads(@TempDir Path folder) throws IOException {
    files = new CommandFixture(folder);
    files.save(
        "trust.yaml",
        Files.readString(files.file("trust.yaml"))
            .replace(
                "{pay: {route: POST /pay}}",
                "{pay: {route: GET /orders, query_lists: [tag], headers: [X-Tenant-Id], max_lifetime_seconds: 30}, file: {route: POST /files, body: bytes}, batch: {route: POST /batch, body: value}}")
            .replace(
                "{pay: []}",
                "{pay: [], file: [], batch: [{at: /body/total, max: 9}, {each: /body/lines, at: /qty, max: 1}]}"));
  }

  @Test
  void actionPrintsTheTypeAndTheAction() {
    assertThat(action(SEARCH).result())
        .isEqualTo("pay\n{\"x-tenant-id\":\"acme\",\"tag\":[\"a\",\"b\"]}\n");
  }

  @Test
  void aDerivedPermitPassesWithItsRequest() throws IOException {
    Path csv = files.save("a.csv", "\uFEFFa,b\r\n");
    Object[] upload = {
      "--url", "https://api.example/files", "--body", csv, "-H", "content-type: text/csv"
    };

    for (Object[] request : List.of(SEARCH, upload)) {
      files.save("permit.txt", mint(request).result());
      assertThat(files.verify(sign(request).result()).result()).contains("verified");
    }
  }

  @Test
  void aPermitForALongBodyFitsAHeader() throws IOException {
    Path json =
        files.save(
            "batch.json",
            "{\"total\":9,\"lines\":[" + "{\"qty\":1},".repeat(3000) + "{\"qty\":1}]}");
    Object[] request = {"--url", "https://api.example/batch", "--body", json};

    String permit = mint(request).result();
    files.save("permit.txt", permit);

    assertThat(permit).hasSizeLessThan(7000);
    assertThat(files.verify(sign(request).result()).result()).contains("verified");
  }

  @Test
  void aSavedRequestGivesTheSameAction() throws IOException {
    Path saved =
        files.save(
            "a.http",
            "\uFEFF\r\nGET /orders?tag=a&tag=b HTTP/1.1\r\nHost: api\r\nX-Tenant-Id: acme\r\n");

    assertThat(action("--request", saved).result()).isEqualTo(action(SEARCH).result());
    action("--request", saved, "--method", "GET").complains("--request has the whole request");
  }

  @Test
  void limitsShowWhatTheyFind() throws IOException {
    files.save(
        "trust.yaml",
        Files.readString(files.file("trust.yaml"))
            .replace(
                "pay: []",
                "pay: [{each: /tag, one_of: [a]}, {at: /x-tenant-id, optional: true, one_of: [acme]}]"));

    assertThat(action(Stream.concat(Stream.of(SEARCH), Stream.of("--limits")).toArray()).result())
        .containsPattern("each /tag .* outside: \"b\"")
        .containsPattern("/x-tenant-id .* within");
    assertThat(
            action(
                    "--method",
                    "GET",
                    "--url",
                    "https://api.example/orders?tag=a",
                    "--limits",
                    "--json")
                .result())
        .contains("\"result\":\"within\"", "\"result\":\"passes, with no value found\"");
  }

  @Test
  void aRefusalNamesAListedHeaderThatWasNotSent() throws IOException {
    files.save("permit.txt", mint(SEARCH).result());

    assertThat(files.verify(sign(Arrays.copyOf(SEARCH, 4)).result()).out())
        .contains("it was sent without the header x-tenant-id");
  }

  @Test
  void slipsAreNamed() {
    action().complains("--url is missing");
    Run.of("action", "--url", "https://api.example/files").complains("--trust is missing");
    action("--url", "https://api.example/orders")
        .complains("no action type has a route", "POST /orders");
    action("--url", "https://api.example/files", "-H", "Bearer secret")
        .complains("a name, a colon and a value");
    action("--url", "https://api.example/files", "-H", "A: 1\r\nB: 2").complains("printable ASCII");
    action("--url", "https://api.example/files", "-H", "A: 1", "-H", "a: 2")
        .complains("given twice");
    action("--url", "https://api.example/files", "-H", "Host: other").complains("cannot set Host");
    mint("--url", "https://api.example/files", "--type", "pay").complains("of the type \"file\"");
    mint("--url", "https://api.example/files", "--audience", "other")
        .complains("audience is \"api\"");
    mint("--action", files.file("action.json")).complains("and not both");
  }

  private Run action(Object... more) {
    return CommandFixture.run(more, "action", "--trust", files.file("trust.yaml"));
  }

  private Run mint(Object... more) {
    return CommandFixture.run(
        more,
        "mint",
        "--key",
        files.file("issuer.jwk"),
        "--issuer",
        "bank",
        "--subject",
        "agent",
        "--presenter",
        files.file("agent.pub"),
        "--trust",
        files.file("trust.yaml"),
        "--now",
        CommandFixture.NOW);
  }

  private Run sign(Object... more) {
    return CommandFixture.run(
        more,
        "sign",
        "--key",
        files.file("agent.jwk"),
        "--permit",
        files.file("permit.txt"),
        "--now",
        CommandFixture.NOW);
  }
}
