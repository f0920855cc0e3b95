package dev.boundpermit.example.payments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.boundpermit.core.Action;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.spring.test.TestPermits;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.store.StoredReservation;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.request.RequestPostProcessor;

/** A test of a protected service, as its authors would write it. */
@NeedsServers
@SpringBootTest(properties = {"logging.level.root=off", "spring.main.banner-mode=off"})
@AutoConfigureMockMvc
@DirtiesContext
class TransfersTest {
  private static final String BODY = "{\"payee\":\"webshop\",\"amount_eur\":\"40.00\"}";

  @TempDir static Path folder;
  private static PostgresServer database;

  @Autowired MockMvc mvc;
  @Autowired TestPermits permits;
  @Autowired Reservations reservations;

  @TestConfiguration
  static class Permits {
    @Bean
    TestPermits permits() throws IOException {
      return TestPermits.like(Trust.load(folder.resolve("trust.yaml")))
          .behind(URI.create("https://localhost:8443/pay"));
    }

    @Bean
    Trust trust(TestPermits permits) {
      return permits.trust();
    }
  }

  @DynamicPropertySource
  static void start(DynamicPropertyRegistry properties) throws IOException {
    Keys.save(new Agent(), folder);
    database = PostgresServer.started();
    properties.add("spring.datasource.url", database::url);
    properties.add(
        "boundpermit.confirmation-key", () -> folder.resolve("recipient.jwk").toUri().toString());
  }

  @AfterAll
  static void stop() throws IOException {
    database.close();
  }

  @Test
  void aRetryPaysOnce() throws Exception {
    RequestPostProcessor permit =
        permits.permit(
            "payments.transfer/1",
            Action.of(Map.of("account", "a-1", "payee", "webshop", "amount_eur", "40.00")));
    for (int attempt = 0; attempt < 2; attempt++) {
      mvc.perform(post("/v1/accounts/a-1/transfers").content(BODY).with(permit))
          .andExpect(status().isCreated());
    }
    assertThat(database.sql("SELECT count(*) FROM transfer WHERE account = 'a-1'")).isEqualTo("1");
  }

  @Test
  void aCommitThatFailsIsNotConfirmedAsAnEffect() throws Exception {
    database.sql(
        "ALTER TABLE transfer ADD UNIQUE (account) DEFERRABLE INITIALLY DEFERRED; INSERT INTO transfer VALUES ('t', 'p', 'a-2', 'p', 1)");
    RequestPostProcessor permit =
        permits.permit(
            "payments.transfer/1", Action.parse(BODY.replace("{", "{\"account\":\"a-2\",")));
    mvc.perform(post("/v1/accounts/a-2/transfers").content(BODY).with(permit))
        .andExpect(status().isInternalServerError());
    assertThat(reservations.unsettled())
        .extracting(StoredReservation::state)
        .containsExactly("effect-unknown");
  }
}
