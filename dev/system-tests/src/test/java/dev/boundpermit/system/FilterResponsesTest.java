package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.servlet.PermitListener;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.Verified;
import jakarta.servlet.DispatcherType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is stored and confirmed, however the application answers. */
class FilterResponsesTest extends Application {
  @ParameterizedTest
  @EnumSource
  void aRepeatIsCachedAndShownAsTheFirstAnswerWas(Container container) throws Exception {
    Map<String, String> fields =
        Map.of(
            "Cache-Control", "no-store",
            "Vary", "Accept",
            "Content-Disposition", "attachment",
            "X-Content-Type-Options", "nosniff");
    handler = (request, response) -> fields.forEach(response::addHeader);
    start(container);
    PermitRequest order = agent.order();
    for (Reply reply : List.of(order.send(port), order.send(port))) {
      fields.forEach((name, value) -> assertThat(reply.field(name)).as(name).isEqualTo(value));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRepeatGetsTheListedFieldsAndNoCookie(Container container) throws Exception {
    filter.repeatFields("X-Listed");
    handler =
        (request, response) -> {
          Map.of(
                  "Location",
                  "/t/1",
                  "X-Listed",
                  "yes",
                  "X-Other",
                  "once",
                  "Set-Cookie",
                  "s=1",
                  PermitFilter.ACTION_ID,
                  "t-1",
                  "AADP-Confirmation",
                  "forged")
              .forEach(response::addHeader);
          response.setContentLength(Agent.BODY.getBytes(UTF_8).length);
          echo(request, response);
          response.flushBuffer();
          response.getOutputStream().close();
        };
    start(container);
    PermitRequest order = agent.order();
    Reply first = twice(order);
    assertThat(order.confirmed(first).actionId()).contains("t-1");
    assertThat(first.fields())
        .containsKeys("location", "x-listed", "x-other", "set-cookie")
        .doesNotContainKey("aadp-action-id");
    assertThat(order.send(port).fields())
        .containsKeys("location", "x-listed")
        .doesNotContainKeys("x-other", "set-cookie");
  }

  @ParameterizedTest
  @EnumSource
  void theStatusOrAFieldDecidesTheOutcome(Container container) throws Exception {
    filter.nothingDoneStatuses(List.of(422));
    handler =
        (request, response) -> {
          response.setStatus(request.getIntHeader("Status"));
          Stream.of(request.getHeader("Say").split(" ", 0))
              .forEach(word -> response.addHeader(PermitFilter.OUTCOME, word));
        };
    start(container);
    for (String row :
        List.of(
            "200,,effected",
            "204,,effected",
            "202,,effect-unknown",
            "303,,effect-unknown",
            "400,,effect-unknown",
            "500,,effect-unknown",
            "422,,nothing-done",
            "409,nothing-done,nothing-done",
            "202,effected,effected",
            "201,effected nothing-done,effect-unknown",
            "200,typo,effect-unknown")) {
      String[] cells = row.split(",", 0);
      PermitRequest order = agent.order().field("Status", cells[0]).field("Say", cells[1]);
      Reply reply = twice(order);
      assertThat(reply.status()).asString().isEqualTo(cells[0]);
      assertThat(Reservations.in(store).find(Agent.ISSUER, order.permit.id()).orElseThrow().state())
          .as(row)
          .isEqualTo(cells[2]);
      assertThat(order.confirmed(reply).showsNoEffect()).isEqualTo(cells[2].equals("nothing-done"));
      assertThat(order.confirmed(reply).actionId())
          .isEqualTo(Optional.of(order.permit.id()).filter(id -> cells[2].equals("effected")));
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatTheApplicationSaysInCodeIsWhatEveryoneGets(Container container) throws Exception {
    handler =
        (request, response) -> {
          PermitFilter.verified(request).orElseThrow().nothingDone(Response.json(402, "{}"));
          response.setHeader("Location", "/stray");
          echo(request, response);
        };
    start(container);
    PermitRequest order = agent.order();
    Reply reply = twice(order);
    assertThat(reply.status() + reply.body()).isEqualTo("402{}");
    assertThat(order.confirmed(reply).showsNoEffect()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void aLargeResponseArrivesWholeAndItsRepeatSaysThatItWasNotKept(Container container)
      throws Exception {
    String large = "0123456789".repeat(300_000);
    handler =
        (request, response) -> {
          response.setHeader("Location", "/t/1");
          response.getWriter().print(large);
        };
    start(container);
    PermitRequest order = agent.order();
    Reply first = order.send(port);
    assertThat(first.body().equals(large)).isTrue();
    assertThat(first.fields()).doesNotContainKey("aadp-body-omitted");
    Reply repeat = order.send(port);
    assertThat(
            List.of(
                repeat.status(),
                repeat.body(),
                repeat.field("AADP-Body-Omitted"),
                repeat.field("Location")))
        .containsExactly(200, "", "?1", "/t/1");
    assertThat(order.confirmed(repeat).token()).isEqualTo(order.confirmed(first).token());
  }

  @ParameterizedTest
  @EnumSource
  void anExceptionOrAnErrorIsUnknownAndItsPageIsStored(Container container) throws Exception {
    handler =
        (request, response) -> {
          echo(request, response);
          if (request.getHeader("Throw") != null) {
            throw new IllegalStateException("secret");
          }
          response.sendError(404, "secret");
        };
    for (String page : List.of("\"status\":", "error page ")) {
      start(container);
      for (int status : List.of(404, 500)) {
        PermitRequest order = status == 500 ? agent.order().field("Throw", "yes") : agent.order();
        Reply reply = twice(order);
        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.body()).contains(page + status).doesNotContain("secret", "café");
        assertThat(order.confirmed(reply).outcome()).isEqualTo(Confirmation.Outcome.EFFECT_UNKNOWN);
      }
      stop();
      filter = PermitFilter.builder(agent.verifier(store).build()).errorPath("/error");
    }
    start(container);
    assertThat(rulings)
        .containsExactly(
            "verified", "repeat", "verified", "repeat", "verified", "repeat", "verified", "repeat");
  }

  @ParameterizedTest
  @EnumSource
  void aForwardOrAnAsyncHandlerIsCheckedOnce(Container container) throws Exception {
    handler =
        (request, response) -> {
          if (request.getDispatcherType() != DispatcherType.REQUEST) {
            echo(request, response);
            return;
          }
          switch (request.getHeader("Way")) {
            case "forward" -> request.getRequestDispatcher("/v1/inner").forward(request, response);
            case "dispatch" -> request.startAsync().dispatch("/v1/inner");
            case "later" ->
                CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS)
                    .execute(request.startAsync(request, response)::dispatch);
            default ->
                request
                    .startAsync()
                    .start(
                        () -> {
                          try {
                            echo(request, response);
                          } catch (IOException e) {
                            throw new UncheckedIOException(e);
                          }
                          request.getAsyncContext().complete();
                        });
          }
        };
    start(container);
    for (String way : List.of("forward", "dispatch", "later", "complete")) {
      rulings.clear();
      PermitRequest order = agent.order().field("Way", way);
      Reply reply = twice(order);
      assertThat(reply.status() + reply.body()).as(way).isEqualTo(201 + Agent.BODY);
      assertThat(order.confirmed(reply).outcome()).isEqualTo(Confirmation.Outcome.EFFECTED);
      assertThat(rulings).containsExactly("verified", "repeat");
    }
  }

  @ParameterizedTest
  @EnumSource
  void anAsyncTimeoutIsUnknown(Container container) throws Exception {
    filter.nothingDoneStatuses(List.of(504));
    handler = (request, response) -> request.startAsync().setTimeout(100);
    start(container);
    PermitRequest order = agent.order();
    Reply reply = twice(order);
    assertThat(reply.status()).isEqualTo(504);
    assertThat(order.confirmed(reply).outcome()).isEqualTo(Confirmation.Outcome.EFFECT_UNKNOWN);
  }

  @ParameterizedTest
  @EnumSource
  void aListenerThatThrowsChangesNothing(Container container) throws Exception {
    filter.listener(
        new PermitListener() {
          @Override
          public void onConclusion(Verified verified, Conclusion conclusion) {
            throw new IllegalStateException("the metrics are down");
          }
        });
    start(container);
    assertThat(twice(agent.order()).status()).isEqualTo(201);
  }
}
