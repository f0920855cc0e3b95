package dev.boundpermit.decider;

import static dev.boundpermit.decider.RefundFixture.OPERATOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrincipalReferencesTest {
  private final RefundFixture team = new RefundFixture(RefundFixture.POLICIES);
  private final Principals principals = team.decider.principals();
  private final Principal byKey = team.add("person", Role.ADMIN, "finance");
  private final Principal byName = principals.find("person").orElseThrow();

  @AfterEach
  void close() throws IOException {
    team.close();
  }

  @Test
  void aReferenceEndsWithTheKeyByWhichItWasFound() {
    var unused = principals.rotate("person", Duration.ofHours(1), OPERATOR);
    assertThat(principals.resume(byKey.reference())).isPresent();

    team.advance(Duration.ofHours(1));

    assertThat(principals.resume(byKey.reference())).isEmpty();
    assertThat(principals.resume(byName.reference())).isPresent();
  }

  @Test
  void aNameThatIsAddedAgainIsAnotherPrincipal() {
    principals.remove("person", OPERATOR);
    team.add("person", Role.ADMIN);

    assertThat(principals.resume(byName.reference())).isEmpty();
    assertThatThrownBy(() -> principals.changeGroups(byName, List.of("a"), OPERATOR))
        .isInstanceOf(DeciderException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "person", "person  ", "person 1 x y"})
  void aMalformedReferenceFindsNobody(String reference) {
    assertThat(principals.resume(reference)).isEmpty();
  }

  @Test
  void aChangeOfGroupsKeepsTheLatestRole() {
    principals.change("person", Principal.Settings.of(Role.AUDIT), OPERATOR);

    principals.changeGroups(byName, List.of("ops"), OPERATOR);

    assertThat(principals.resume(byKey.reference()).orElseThrow())
        .extracting(Principal::role, Principal::groups)
        .containsExactly(Role.AUDIT, List.of("ops"));
  }
}
