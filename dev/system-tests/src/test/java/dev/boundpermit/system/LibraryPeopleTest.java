package dev.boundpermit.system;

import static dev.boundpermit.system.BearerTokenFilter.ownerOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.OrdersApi;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.system.BearerTokenFilter.Person;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** People and agents on one API whose own code calls the verifier. */
@Tag("once")
class LibraryPeopleTest {
  private final OrdersApi api = new OrdersApi();
  private final PermitVerifier verifier = api.verifier(MemoryConsumeStore.create()).build();
  private final List<String> callers = new ArrayList<>();

  @AfterEach
  void close() {
    verifier.close();
  }

  @Test
  void onlyAKnownTokenStandsInForAPermit() {
    assertThat(respond(withToken("anns-token")).status()).isEqualTo(201);
    assertThat(respond(withToken("guess")).status()).isEqualTo(403);
    Request agents =
        api.post("/orders", "{}").field("Authorization", "Bearer anns-token").request();
    assertThat(respond(agents)).isEqualTo(respond(agents));
    assertThat(callers).containsExactly("ann", "agent-7");
  }

  private Response respond(Request request) {
    Person person = ownerOf(String.join(",", request.headers("Authorization")));
    if (person != null && request.headers("AADP-Permit").isEmpty()) {
      return createOrder(person.name());
    }
    return verifier
        .verify(request, person)
        .fold(
            verified -> {
              Response created = createOrder(verified.permit().subject());
              return verified.effected(verified.permit().id(), created).response();
            },
            Repeat::response,
            Refused::response,
            CouldNotCheck::response);
  }

  private Response createOrder(String caller) {
    callers.add(caller);
    return Response.json(201, "{}");
  }

  private static Request withToken(String token) {
    return Request.builder("POST", PermitRequest.HOST, "/orders")
        .header("Authorization", "Bearer " + token)
        .build();
  }
}
