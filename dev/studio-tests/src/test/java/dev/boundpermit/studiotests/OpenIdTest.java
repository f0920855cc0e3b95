package dev.boundpermit.studiotests;

import static dev.boundpermit.studiotests.Provider.claimsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Role;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Signing in through a provider. */
class OpenIdTest {
  private static final String PERSON = "payables@shop.example";
  private static final Map<String, String> GRANT = Map.of("answer", "grant");

  private Provider provider;
  private LocalStudio studio;
  private Shop shop;
  private HttpVisitor visitor;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    provider = new Provider();
    studio = new LocalStudio(folder, null, provider.settings());
    shop = studio.shop;
    shop.add(PERSON, Role.APPROVE);
    visitor = new HttpVisitor(studio.port);
  }

  @AfterEach
  void stop() {
    studio.close();
    provider.close();
  }

  private Reply signIn(Map<String, Object> claims) throws IOException {
    provider.willClaim(claims);
    return visitor.get(provider.authorize(visitor));
  }

  @Test
  void theGroupsComeFromTheClaimAtEachSignIn() throws Exception {
    long first = shop.transfer(3000);
    long second = shop.transfer(3000);

    assertThat(HttpVisitor.target(signIn(claimsOf(PERSON, "finance")))).isEqualTo("/rules");
    assertThat(visitor.post("/approvals/" + first, GRANT).status()).isEqualTo(303);
    assertThat(shop.answers(first)).containsExactly(PERSON + " grants");

    signIn(claimsOf(PERSON, "support"));
    assertThat(shop.principal(PERSON).groups()).containsExactly("support");
    assertThat(visitor.post("/approvals/" + second, GRANT).status()).isEqualTo(403);
    assertThat(shop.answers(second)).isEmpty();
  }

  @Test
  void onePersonIsOneApproverByKeyAndByProvider() throws Exception {
    long proposal = shop.transfer(9000);
    signIn(claimsOf("Payables@Shop.example", "finance"));
    assertThat(visitor.signedInAs()).hasValue(PERSON);
    visitor.post("/approvals/" + proposal, GRANT);

    studio.visitor(PERSON).post("/approvals/" + proposal, GRANT);

    assertThat(shop.answers(proposal)).containsExactly(PERSON + " grants");
    assertThat(shop.decider.approvals().get(proposal).state()).isEqualTo(Approval.State.PENDING);
    studio.visitor("controller").post("/approvals/" + proposal, GRANT);
    assertThat(shop.decider.approvals().get(proposal).state()).isEqualTo(Approval.State.GRANTED);
  }

  @Test
  void whereTwoAdminsAreNeededAClaimAddsNoGroup() throws Exception {
    shop.ratify("second_admin: true\n" + Shop.POLICIES);

    signIn(claimsOf(PERSON, "finance"));

    assertThat(visitor.signedInAs()).hasValue(PERSON);
    assertThat(shop.principal(PERSON).groups()).isEmpty();
  }

  static Stream<Arguments> badClaims() {
    return Stream.of(
        arguments("iss", "https://other.example", "ID token is not valid"),
        arguments("aud", List.of("other"), "ID token is not valid"),
        arguments("aud", List.of(Provider.CLIENT, "other"), "issued to another client"),
        arguments("azp", "other", "issued to another client"),
        arguments("nonce", "other", "ID token is not valid"),
        arguments("exp", 1_000_000_000L, "ID token is not valid"),
        arguments("email_verified", false, "verified your email address"),
        arguments("email", List.of(PERSON), "did not send the claim"),
        arguments("email", "stranger@shop.example", "No person is called"),
        arguments("email", "cler\u212a", "No person is called"),
        arguments("email", Shop.AGENT, "No person is called"),
        arguments("_claim_names", Map.of("groups", "elsewhere"), "in more groups"));
  }

  @ParameterizedTest
  @MethodSource("badClaims")
  void aTokenWithOneBadClaimSignsNobodyIn(String claim, Object value, String cause)
      throws Exception {
    Map<String, Object> claims = claimsOf(PERSON, "finance");
    claims.put(claim, value);
    List<Object> before = studio.state();

    Reply reply = signIn(claims);

    assertThat(reply.body()).contains(cause);
    assertThat(visitor.signedInAs()).isEmpty();
    assertThat(studio.state()).isEqualTo(before);
  }

  @Test
  void aSignInEndsOnlyInTheBrowserThatBeganItAndOnlyOnce() throws Exception {
    provider.willClaim(claimsOf(PERSON));
    String callback = provider.authorize(visitor);
    HttpVisitor other = new HttpVisitor(studio.port);

    assertThat(other.get(callback).status()).isEqualTo(403);
    provider.authorize(other);
    assertThat(other.get(callback).status()).isEqualTo(403);
    assertThat(visitor.get(callback.replace("state=", "state=x")).status()).isEqualTo(403);
    assertThat(other.signedInAs()).isEmpty();
    assertThat(visitor.signedInAs()).isEmpty();

    visitor.get(callback);
    assertThat(visitor.signedInAs()).hasValue(PERSON);
    assertThat(visitor.get(callback).status()).isEqualTo(403);
  }

  @Test
  void someoneWhoWasRemovedIsSignedOutAndStaysOut() throws Exception {
    signIn(claimsOf(PERSON));
    assertThat(visitor.signedInAs()).hasValue(PERSON);

    shop.decider.principals().remove(PERSON, Shop.OPERATOR);

    assertThat(visitor.signedInAs()).isEmpty();
    assertThat(signIn(claimsOf(PERSON)).body()).contains("No person is called");
    assertThat(shop.decider.principals().find(PERSON)).isEmpty();
  }
}
