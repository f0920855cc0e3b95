package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IssuingCommandsTest {
  private CommandFixture desk;

  @BeforeEach
  void makeKeys(@TempDir Path folder) throws IOException {
    desk = new CommandFixture(folder);
  }

  @Test
  void anArgumentThatTheJvmCouldNotDecodeIsNotSigned() {
    desk.mint("--policy-version", "Zo\uFFFD").complains("UTF-8 locale");
  }

  @Test
  void aPrivateKeyGivenAsAnotherFileIsNotShown(@TempDir Path other) throws IOException {
    CommandFixture files = new CommandFixture(other);
    Path key = files.file("issuer.jwk");
    String secret = (String) StrictJson.object(Files.readString(key), JsonLimits.DEFAULT).get("d");
    assertThat(
            List.of(
                Run.of("verify", "--trust", files.file("trust.yaml"), key),
                Run.of("verify", "--trust", key, key),
                Run.of("inspect", key),
                Run.of("conformance", "run", key),
                Run.of("sign", "--key", key, "--permit", key, "--url", "https://api.example/pay")))
        .allSatisfy(
            run -> {
              assertThat(run.exit()).isNotZero();
              assertThat(run.out() + run.err()).doesNotContain(secret.substring(0, 12));
            });
  }

  @Test
  void aKeyIsPrivateAndNeverOverwritten() throws IOException {
    Path file = desk.file("new.jwk");
    assertThat(Run.of("keygen", "--out", file, "--kid", "k7").json())
        .containsOnlyKeys("kty", "crv", "x", "kid")
        .containsEntry("kid", "k7");
    if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
    String before = Files.readString(file);
    Run.of("keygen", "--out", file).complains("new.jwk", "never overwritten");
    assertThat(file).hasContent(before);
  }

  @Test
  void mintTakesItsOptionsAndFilesAsSaved() throws IOException {
    desk.save("action.json", '\uFEFF' + CommandFixture.BODY + "\r\n\r\n");
    Map<String, Object> minted =
        desk.mint(
                "--id",
                "p-1",
                "--lifetime",
                300,
                "--max-lifetime",
                300,
                "--omit",
                "payee",
                "--json")
            .json();
    assertThat(minted)
        .containsEntry("jti", "p-1")
        .containsEntry("exp", BigInteger.valueOf(CommandFixture.NOW + 300));
    assertThat(Run.of("inspect", minted.get("permit")).result())
        .startsWith("UNVERIFIED")
        .contains(Action.parse(CommandFixture.BODY).digest(), "exp is 2026-")
        .doesNotContain("payee", "\u001b");
  }

  @Test
  void mintNamesWhatIsWrong() throws IOException {
    desk.mint("--lifetime", 121).complains("121 s");
    desk.mint("--omit", "memo").complains("memo");
    desk.save("action.json", "{\n\"a\":1,\"a\":2}");
    desk.mint().complains("action.json: line 2", "twice");
    desk.save("action.json", "{}");
    desk.save("agent.pub", Files.readString(desk.file("agent.jwk")));
    desk.mint().complains("agent.pub", "private key");
  }

  @Test
  void signPrintsTheFieldsAloneOrACasesRequest() throws IOException {
    desk.save("permit.txt", '\uFEFF' + Files.readString(desk.file("permit.txt")).strip() + "\r\n");
    String fields = desk.sign("--headers").result();
    assertThat(fields.lines().map(line -> line.substring(0, line.indexOf(':'))))
        .containsExactly(
            "Content-Type",
            "AADP-Permit",
            "Content-Digest",
            "Idempotency-Key",
            "Signature-Input",
            "Signature");
    assertThat(
            desk.verify("POST /pay\nHost: api.example\n" + fields + '\n' + CommandFixture.BODY)
                .exit())
        .isZero();
    assertThat(desk.sign("--json", "--method", "PUT").json())
        .containsEntry("method", "PUT")
        .containsEntry("target", "/pay");
    assertThat(desk.sign("--headers", "--empty-query").result()).isNotEqualTo(fields);
    desk.sign("--content-type", "a\r\nEvil: 1").complains("--content-type");
    desk.sign("--method", "GET /x").complains("not an HTTP method");
  }

  @Test
  void signWarnsOfWhatWillBeRefused() throws IOException {
    desk.save("action.json", '\uFEFF' + CommandFixture.BODY);
    Run marked = desk.sign();
    assertThat(marked.err()).contains("byte order mark");
    assertThat(desk.verify(marked.out()).out()).contains("step 9", "byte order mark");
    desk.save("agent.jwk", Files.readString(desk.file("issuer.jwk")));
    Run stolen = desk.sign();
    assertThat(stolen.err()).contains("not bound to the key");
    assertThat(desk.verify(stolen.out()).out()).contains("presenter-key-mismatch");
  }

  @Test
  void inspectReadsAFileAndTellsBrokenFromMissing() throws IOException {
    assertThat(Run.of("inspect", "--json", desk.file("permit.txt")).json())
        .containsEntry("verified", false)
        .containsKeys("header", "claims");
    Run broken = Run.of("inspect", Files.readString(desk.file("permit.txt")).strip() + "=");
    assertThat(broken.exit()).isOne();
    assertThat(broken.err()).hasLineCount(1).contains("signature");
    Run.of("inspect", "missing.txt").complains("neither a file nor a token");
  }
}
