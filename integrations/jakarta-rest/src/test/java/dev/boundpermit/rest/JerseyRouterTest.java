package dev.boundpermit.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.fixtures.routers.Operation;
import dev.boundpermit.fixtures.routers.RoutedApi;
import dev.boundpermit.fixtures.routers.RouterAgreement;
import dev.boundpermit.verifier.http.PermitGate;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.MultivaluedMap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.startup.Tomcat;
import org.glassfish.jersey.media.multipart.FormDataMultiPart;
import org.glassfish.jersey.media.multipart.MultiPartFeature;
import org.glassfish.jersey.process.Inflector;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.ResourceConfig;
import org.glassfish.jersey.server.model.Resource;
import org.glassfish.jersey.servlet.ServletContainer;

class JerseyRouterTest extends RouterAgreement {
  @Override
  protected int start(RoutedApi api, Consumer<AutoCloseable> toClose) throws Exception {
    Logger.getLogger("").setLevel(Level.OFF);
    ResourceConfig application = new ResourceConfig(MultiPartFeature.class);
    application.register(PermitFeature.of(PermitGate.builder(api.verifier()).build()));
    for (Operation operation : api.operations) {
      Resource.Builder resource = Resource.builder(operation.path());
      resource.addMethod(operation.method()).handledBy(new Echo(operation));
      application.registerResources(resource.build());
    }
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(
        Files.createTempDirectory(Path.of("target").toAbsolutePath(), "tomcat").toString());
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    org.apache.catalina.Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "jersey", new ServletContainer(application));
    context.addServletMappingDecoded("/*", "jersey");
    tomcat.start();
    toClose.accept(tomcat::destroy);
    toClose.accept(tomcat::stop);
    return tomcat.getConnector().getLocalPort();
  }

  private record Echo(Operation operation) implements Inflector<ContainerRequestContext, String> {
    @Override
    public String apply(ContainerRequestContext request) {
      Map<String, String> variables = new HashMap<>();
      request
          .getUriInfo()
          .getPathParameters()
          .forEach((name, values) -> variables.put(name, values.get(0)));
      MultivaluedMap<String, String> query = request.getUriInfo().getQueryParameters();
      return operation.echo(
          variables,
          query.getFirst("q"),
          query.get("s"),
          request.getHeaderString("X-Tenant-Id"),
          body((ContainerRequest) request));
    }

    private Object body(ContainerRequest request) {
      return switch (operation.content()) {
        case NONE -> null;
        case BYTES -> HexFormat.of().formatHex(request.readEntity(byte[].class));
        case PARTS ->
            request.readEntity(FormDataMultiPart.class).getFields().keySet().stream()
                .sorted()
                .toList();
        default ->
            request.hasEntity()
                ? StrictJson.value(
                    request.readEntity(String.class).getBytes(UTF_8), JsonLimits.DEFAULT)
                : null;
      };
    }
  }
}
