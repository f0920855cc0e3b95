package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.servlet.PermitListener;
import dev.boundpermit.servlet.Ruling;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import jakarta.servlet.Filter;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** An application behind the filter, whose handler each test writes. */
abstract class Application {
  interface Handler {
    void handle(HttpServletRequest request, HttpServletResponse response) throws Exception;
  }

  final Agent agent = new Agent();
  final ConsumeStore store = MemoryConsumeStore.create();
  final AtomicInteger calls = new AtomicInteger();
  final List<String> rulings = new CopyOnWriteArrayList<>();
  PermitFilter.Builder filter = PermitFilter.builder(agent.verifier(store).build());
  Handler handler = Application::echo;
  Filter earlier = (request, response, chain) -> chain.doFilter(request, response);
  boolean keepBody;
  int port;

  @TempDir Path folder;
  private Container.Running running;

  static void echo(HttpServletRequest request, HttpServletResponse response) throws IOException {
    response.setStatus(201);
    response.setContentType("application/json");
    request.getInputStream().transferTo(response.getOutputStream());
  }

  static HttpServlet servlet(Handler handler) {
    return new HttpServlet() {
      @Override
      protected void service(HttpServletRequest request, HttpServletResponse response)
          throws ServletException {
        try {
          handler.handle(request, response);
        } catch (Exception e) {
          throw new ServletException(e);
        }
      }
    };
  }

  void start(Container container) throws Exception {
    PermitFilter built =
        filter
            .listener(
                new PermitListener() {
                  @Override
                  public void onRuling(Ruling ruling) {
                    rulings.add(ruling.toString());
                  }
                })
            .build();
    Filter keeper =
        keepBody
            ? built.bodyKeeper()
            : (request, response, chain) -> chain.doFilter(request, response);
    running =
        container.start(
            0,
            folder,
            context -> Container.install(context, servlet(this::route), keeper, earlier, built));
    port = running.port();
  }

  /** Sends an order twice, and returns the first answer, which the second must repeat. */
  Reply twice(PermitRequest order) throws IOException {
    Reply first = order.send(port);
    int before = calls.get();
    assertThat(order.send(port).stored()).isEqualTo(first.stored());
    assertThat(calls).hasValue(before);
    return first;
  }

  @AfterEach
  void stop() throws Exception {
    if (running != null) {
      running.stopper().close();
    }
  }

  private void route(HttpServletRequest request, HttpServletResponse response) throws Exception {
    if (request.getRequestURI().equals("/error")) {
      response.setContentType("text/plain");
      response
          .getWriter()
          .print("error page " + request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE));
    } else {
      calls.incrementAndGet();
      handler.handle(request, response);
    }
  }
}
