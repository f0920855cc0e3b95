package dev.boundpermit.spring.test;

import dev.boundpermit.fixtures.routers.Operation;
import dev.boundpermit.fixtures.routers.RoutedApi;
import dev.boundpermit.fixtures.routers.RouterAgreement;
import dev.boundpermit.verifier.PermitVerifier;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.reflect.Method;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Spring's routers, with one annotated handler for each of an API's operations. */
abstract class SpringRouterAgreement extends RouterAgreement {
  abstract SpringApplicationBuilder application();

  abstract void map(
      ConfigurableApplicationContext context,
      Operation operation,
      EchoHandler handler,
      Method method);

  /** Has a method for each kind of body. Only that for parts differs between MVC and WebFlux. */
  record EchoHandler(Operation operation) {
    @ResponseBody
    String json(
        @PathVariable Map<String, String> variables,
        @RequestParam(name = "q", required = false) String q,
        @RequestParam(name = "s", required = false) List<String> s,
        @RequestHeader(name = "X-Tenant-Id", required = false) String tenant,
        @RequestBody(required = false) Object body) {
      return operation.echo(variables, q, s, tenant, body);
    }

    @ResponseBody
    String bytes(
        @PathVariable Map<String, String> variables,
        @RequestParam(name = "q", required = false) String q,
        @RequestParam(name = "s", required = false) List<String> s,
        @RequestHeader(name = "X-Tenant-Id", required = false) String tenant,
        @RequestBody byte[] body) {
      return operation.echo(variables, q, s, tenant, HexFormat.of().formatHex(body));
    }

    @ResponseBody
    String servletParts(
        @PathVariable Map<String, String> variables,
        @RequestParam(name = "q", required = false) String q,
        @RequestParam(name = "s", required = false) List<String> s,
        @RequestHeader(name = "X-Tenant-Id", required = false) String tenant,
        HttpServletRequest request)
        throws Exception {
      return operation.echo(
          variables,
          q,
          s,
          tenant,
          request.getParts().stream().map(part -> part.getName()).sorted().toList());
    }

    @ResponseBody
    Mono<String> reactiveParts(
        @PathVariable Map<String, String> variables,
        @RequestParam(name = "q", required = false) String q,
        @RequestParam(name = "s", required = false) List<String> s,
        @RequestHeader(name = "X-Tenant-Id", required = false) String tenant,
        ServerWebExchange exchange) {
      return exchange
          .getMultipartData()
          .map(
              parts ->
                  operation.echo(
                      variables, q, s, tenant, parts.keySet().stream().sorted().toList()));
    }
  }

  abstract String methodForParts();

  @Override
  protected int start(RoutedApi api, Consumer<AutoCloseable> toClose) {
    ConfigurableApplicationContext context =
        SpringContract.quiet(application())
            .initializers(
                starting ->
                    ((GenericApplicationContext) starting)
                        .registerBean(PermitVerifier.class, api::verifier))
            .run();
    toClose.accept(context);
    for (Operation operation : api.operations) {
      String name =
          switch (operation.content()) {
            case BYTES -> "bytes";
            case PARTS -> methodForParts();
            default -> "json";
          };
      map(
          context,
          operation,
          new EchoHandler(operation),
          Stream.of(EchoHandler.class.getDeclaredMethods())
              .filter(method -> method.getName().equals(name))
              .findFirst()
              .orElseThrow());
    }
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }
}
