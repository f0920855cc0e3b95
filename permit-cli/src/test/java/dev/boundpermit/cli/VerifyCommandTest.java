package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyCommandTest {
  private CommandFixture desk;
  private String request;

  @BeforeEach
  void signARequest(@TempDir Path folder) throws IOException {
    desk = new CommandFixture(folder);
    request = desk.sign().result();
  }

  @Test
  void withoutAStoreItSaysThatNothingWasConsumed() throws IOException {
    String out = desk.verify(request).result();
    assertThat(out.lines().filter(line -> line.endsWith(" ok"))).hasSize(12);
    assertThat(out)
        .contains(
            "13  consume      not checked",
            "\nverified\n",
            "Nothing was consumed",
            "agent\\u001b[2J")
        .doesNotContain("\u001b");
    assertThat(desk.verify(request, "--json").json())
        .containsEntry("status", "verified")
        .containsEntry("consumed", false);
  }

  @Test
  void withAStoreTheSecondRunIsARepeat() throws IOException {
    String store = "jdbc:sqlite:" + desk.file("permits.db");
    assertThat(desk.verify(request, "--store", store, "--json").json())
        .containsEntry("status", "verified")
        .containsEntry("consumed", true);
    Run again = desk.verify(request, "--store", store);
    assertThat(again.out()).contains("do not act again").doesNotContain("Nothing was consumed");
    assertThat(again.exit()).isOne();
  }

  @Test
  void onlyTheCallThatCreatesAStoreTakesAPermitThatIsOlder() throws IOException {
    String store = "jdbc:sqlite:" + desk.file("permits.db");
    Object[] verify = {
      "verify",
      "--trust",
      desk.file("trust.yaml"),
      "--store",
      store,
      "--now",
      CommandFixture.NOW + 5
    };
    assertThat(CommandFixture.run(new Object[] {desk.save("first.http", request)}, verify).exit())
        .isZero();
    desk.save("permit.txt", desk.mint().result());
    Run second =
        CommandFixture.run(new Object[] {desk.save("second.http", desk.sign().result())}, verify);
    assertThat(second.out()).contains("COULD NOT CHECK: consume-store", "the store was created");
    assertThat(second.exit()).isEqualTo(3);
  }

  @Test
  void aRefusalShowsItsStepAndBothSides() throws IOException {
    Run run = desk.verify(request.replace("40.00", "90.00"));
    assertThat(run.exit()).isOne();
    assertThat(run.out())
        .contains(
            " 7  content      REFUSED: content-mismatch",
            " 8  signature    not run",
            "expected: sha-256=:",
            "found:    sha-256=:");
  }

  @Test
  void stepEightShowsTheSignatureBase() throws IOException {
    assertThat(desk.verify(request.replace("Host: api.", "Host: internal.")).out())
        .contains("refused at step 8", "\n\"@method\": POST\n\"@authority\": internal.example\n");
  }

  @Test
  void whatCannotBeCheckedExitsWithThree() throws IOException {
    Run damaged = desk.verify(request, "--store", "jdbc:sqlite:" + desk.file("trust.yaml"));
    assertThat(damaged.exit()).isEqualTo(3);
    assertThat(damaged.err()).hasLineCount(1).contains("trust.yaml", "not a database");
    desk.save(
        "trust.yaml", Files.readString(desk.file("trust.yaml")).replaceAll("presenter_keys.*", ""));
    Run unknownKey = desk.verify(request);
    assertThat(unknownKey.exit()).isEqualTo(3);
    assertThat(unknownKey.out())
        .contains(" 8  signature    COULD NOT CHECK: presenter-key-directory");
  }

  @Test
  void aRequestWorksAsPeopleSaveIt() throws IOException {
    for (String saved :
        List.of(
            request.replace("\r\n", "\n"),
            '\uFEFF' + request,
            "\r\n\n" + request,
            request + "\n",
            request + "\r\n\r\n",
            request.replace("\r\n\r\n", " \r\n \r\n"),
            request.replace(" HTTP/1.1", ""),
            request.replaceAll("Content-Length.*\r\n", ""),
            request.replace("POST /", "POST https://api.example/").replaceAll("Host.*\r\n", ""))) {
      assertThat(desk.verify(saved).result()).contains("\nverified\n");
    }
    assertThat(
            Run.withInput(
                    request,
                    "verify",
                    "--trust",
                    desk.file("trust.yaml"),
                    "--now",
                    CommandFixture.NOW,
                    "-")
                .result())
        .contains("\nverified\n");
  }

  @Test
  void signedBytesAreNeverTidied() throws IOException {
    assertThat(desk.verify(request.replaceAll("Content-Length.*\r\n", "") + '\n').out())
        .contains("content-mismatch", "line ending");
    desk.save("action.json", CommandFixture.BODY.replace(",", ",\r\n") + '\n');
    String withBreaks = desk.sign().result();
    assertThat(desk.verify(withBreaks).result()).contains("\nverified\n");
    desk.verify(withBreaks.replace("\r\n", "\n"))
        .complains("request.http: line 10", "line endings");
  }

  @Test
  void aBadRequestFileGetsOneLine() throws IOException {
    desk.verify("\n").complains("request.http: there is no request");
    desk.verify(CommandFixture.BODY).complains("line 1: expected a request line");
    desk.verify(request.replace("\r\n", "\r")).complains("line 1", "carriage return");
    desk.verify(new String(request.getBytes(UTF_16LE), ISO_8859_1)).complains("saved as UTF-8");
    desk.verify(request.replace("Host", " Host")).complains("line 2: expected a field");
    desk.verify(request.replace("Host", "Ghost")).complains("0 Host fields");
    desk.verify(request.replace("Content-Type", "Host")).complains("2 Host fields");
    desk.verify(request.replace("Content-Length", "Transfer-Encoding")).complains("unchunked");
    desk.verify(request.replace("Content-Length: ", "Content-Length: -"))
        .complains("Content-Length must be");
    desk.verify(request + "more").complains("Content-Length is 38, and 42 bytes");
    desk.verify("GET /\n" + "A: b\n".repeat(1000)).complains("more than 1000 lines");
  }

  @Test
  void aWrongCallGetsOneLine() throws IOException {
    for (String url :
        List.of(
            "permits.db",
            "jdbc:sqlite:",
            "jdbc:sqlite::memory:",
            "jdbc:sqlite:file:x?mode=memory",
            "jdbc:postgresql://u:secret@db/x")) {
      desk.verify(request, "--store", url).complains("--store", "jdbc:postgresql://HOST");
    }
    desk.verify(request, "--scheme", "ftp").complains("--scheme");
    Run.of("verify", "--trust", desk.file("none.yaml"), "x").complains("none.yaml: no such file");
    Run.of("verify", "--trust", desk.file("trust.yaml"), "--now", "noon", "x")
        .complains("--now takes");
    Run.of("verify").complains("--trust", "permit verify --help");
    desk.save("trust.yaml", "audiense: api");
    desk.verify(request).complains("trust.yaml: line 1", "audiense");
  }
}
