package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A database's password must not end up in a log because of a slip in the command. */
class MisplacedPasswordTest {
  @ParameterizedTest
  @CsvSource({
    "store list --stor jdbc:postgresql://127.0.0.1:1/p?user=a&password=hunter2, --stor",
    "store list --db=jdbc:postgresql://127.0.0.1:1/p?user=a&password=hunter2, --db",
    "store list redis://:hunter2@127.0.0.1:1, Unmatched argument",
    "store list postgres://a:hunter2@127.0.0.1:1/p, Unmatched argument",
    "store list mysql://a:hunter2@127.0.0.1:1/p, Unmatched argument",
    "store list --store jdbc:mysql://a:hunter2@127.0.0.1:1/p, ?user=NAME&password=WORD",
    "store list --store jdbc:mariadb://127.0.0.1:hunter2/p, ?user=NAME&password=WORD",
    "store list --store jdbc:mysql://127.0.0.1:1/p;pwd=hunter2, ?user=NAME&password=WORD",
    "store list --store jdbc:mysql://127.0.0.1:1/p?user=a:hunter2, ?user=NAME&password=WORD",
    "store list --store jdbc:mysql://127.0.0.1:1/p?sslMode=disable;pwd=hunter2, wrong value",
    "store list --password hunter2, --password",
    "store list --password=hunter2, --password",
    "verify --trust rediss://a:hunter2@127.0.0.1:1 request.http, no such file",
  })
  void aCommandSaysWhatIsWrongWithoutThePassword(String call, String cause) {
    Run run = Run.of((Object[]) call.split(" ", 0));
    run.complains(cause);
    assertThat(run.err()).doesNotContain("hunter");
  }

  @Test
  void aUrlThatTheMessageCutsShortIsHiddenToo() {
    Run run = Run.of("store", "list", "redis://:" + "hunter2".repeat(100) + "@127.0.0.1:1");
    assertThat(run.err()).contains("redis:...").doesNotContain("hunter");
  }

  @Test
  void theExamplesInAMessageStay() {
    Run.of("store", "list", "--store", "x").complains(StoreConnection.KINDS);
    Run.of("store", "list", "--store", "jdbc:postgresql://a:b@127.0.0.1:1/p")
        .complains("?user=NAME&password=WORD");
  }

  @ParameterizedTest
  @CsvSource({
    "redis://:hunter2#x@127.0.0.1:1",
    "redis://:hunter2?x@127.0.0.1:1",
    "redis://:x@hunter2#x@127.0.0.1:1",
    "redis://user:hunter2",
  })
  void aRedisPasswordIsNeverTakenForTheHost(String url) {
    Run run = Run.of("store", "list", "--store", url);
    run.complains("redis://user:password@host:6379/0", "percent-encode");
    assertThat(run.err()).doesNotContain("hunter");
  }
}
