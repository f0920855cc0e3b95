package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RevokeCommandTest {
  @Test
  void whatWasMintedWithARegistryIsFound(@TempDir Path folder) throws IOException {
    CommandFixture desk = new CommandFixture(folder);
    Path registry = desk.file("status.db");
    desk.mint("--status", registry).complains("status.db", "give --status-uri");
    desk.mint("--status-uri", "https://bank.example").complains("needs --status");
    Run.of("revoke", "--status", registry, "--all").complains("no such file");
    Path first =
        desk.save(
            "first.txt",
            desk.mint(
                    "--status",
                    registry,
                    "--status-uri",
                    "https://bank.example/s",
                    "--policy-version",
                    "v1")
                .result());
    var unused =
        desk.mint(
                "--status",
                registry,
                "--policy-version",
                "v1",
                "--id",
                "p-2",
                "--mandate",
                "payment",
                "m-1",
                "d")
            .result();
    assertThat(Run.of("inspect", first).out())
        .contains("status-checked", "https://bank.example/s/");
    assertThat(
            List.of(
                List.of("--permit", first),
                List.of("--id", "p-2"),
                List.of("--mandate", "m-1"),
                List.of("--policy-version", "v1"),
                List.of("--all")))
        .map(
            which ->
                CommandFixture.run(which.toArray(), "revoke", "--status", registry)
                    .result()
                    .charAt(0))
        .containsExactly('1', '1', '1', '2', '2');
    Path timeBounded = desk.save("a.txt", desk.mint("--id", "p-2").result());
    Path foreign =
        desk.save(
            "b.txt",
            desk.mint(
                    "--id",
                    "p-2",
                    "--status",
                    desk.file("other.db"),
                    "--status-uri",
                    "https://bank.example/s")
                .result());
    for (Path sameId : List.of(timeBounded, foreign)) {
      Run run = Run.of("revoke", "--status", registry, "--permit", sameId);
      assertThat(run.out()).startsWith("nothing was revoked");
      assertThat(run.exit()).isOne();
    }
    desk.mint("--status", registry, "--status-uri", "https://other.example")
        .complains("published under");
    Run.of("revoke", "--status", registry).complains("--id");
    Run.of("revoke", "--status", registry, "--all", "--id", "p-2").complains("exclusive");
  }
}
