package dev.boundpermit.decider;

import static dev.boundpermit.decider.DeciderFixture.refuses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.DeciderException.Kind;
import dev.boundpermit.decider.internal.store.SqliteBackend;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A node that starts without a policy file. */
class StoredPoliciesTest {
  private final DeciderFixture fixture = new DeciderFixture(DeciderFixture.POLICIES);

  @AfterEach
  void close() throws IOException {
    fixture.close();
  }

  @Test
  void itDecidesByTheVersionThatWasRatifiedLast() {
    fixture.decider.versions().ratify(PolicySet.parse(DeciderFixture.NEEDING_APPROVAL), "admin");
    try (Decider restarted = fixture.node().storedPolicies().sqlite(fixture.file())) {
      assertThat(restarted.decide(DeciderFixture.AGENT, fixture.request(10).build()).kind())
          .isEqualTo(Decision.Kind.PROPOSED);
      assertThat(restarted.notices()).isEmpty();
    }
  }

  @Test
  void itCreatesNoDatabaseAndNeedsAVersion() {
    Path other = fixture.folder.resolve("other.db");
    refuses(
        Kind.NOT_FOUND, "no such database", () -> fixture.node().storedPolicies().sqlite(other));
    assertThat(other).doesNotExist();

    new SqliteBackend(other, true).close();
    refuses(Kind.NOT_FOUND, "no policies yet", () -> fixture.node().storedPolicies().sqlite(other));
  }

  @Test
  void aNodeWithoutTheKeyOfASignedLedgerNeitherStartsNorPassesItsCheck() {
    refuses(
        Kind.CONFLICT,
        "takes a key",
        () -> Decider.builder().storedPolicies().sqlite(fixture.file()));
    try (Decider reader = Decider.builder().sqlite(fixture.file())) {
      refuses(Kind.UNAVAILABLE, "takes a key", reader::checkDatabase);
    }
  }
}
