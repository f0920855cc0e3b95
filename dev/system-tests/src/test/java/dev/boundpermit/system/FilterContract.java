package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.AdapterContract;
import dev.boundpermit.fixtures.OrdersApi;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.system.BearerTokenFilter.Person;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.GateSettings;
import dev.boundpermit.verifier.store.Outcome;
import jakarta.servlet.Filter;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The adapters' contract on the servlet filter, behind a filter that reads parameters. */
abstract class FilterContract extends AdapterContract {
  @TempDir static Path folder;
  private Container.Running running;

  abstract Container container();

  @Override
  protected int start(PermitVerifier verifier, Consumer<GateSettings<?>> settings)
      throws Exception {
    PermitFilter.Builder builder = PermitFilter.builder(verifier);
    settings.accept(builder);
    PermitFilter filter = builder.exempt(principal -> principal instanceof Person).build();
    Filter readsAParameter =
        (request, response, chain) -> {
          request.getParameter("_csrf");
          chain.doFilter(request, response);
        };
    running =
        container()
            .start(
                0,
                folder,
                context -> {
                  Container.install(
                      context,
                      Application.servlet(this::route),
                      filter.bodyKeeper(),
                      readsAParameter,
                      new BearerTokenFilter(),
                      filter);
                  var uploads =
                      context.addServlet("uploads", Application.servlet(FilterContract::showParts));
                  uploads.setMultipartConfig(new MultipartConfigElement(folder.toString()));
                  uploads.addMapping("/files/parts");
                });
    return running.port();
  }

  @Override
  protected void stop() throws Exception {
    running.stopper().close();
  }

  static void answer(Response answer, HttpServletResponse response) throws IOException {
    response.setStatus(answer.status());
    answer.headers().forEach((name, lines) -> response.setHeader(name, lines.get(0)));
    response.getOutputStream().write(answer.body());
  }

  private void route(HttpServletRequest request, HttpServletResponse response) throws IOException {
    answer(
        handle(
            request.getRequestURI(),
            request.getContentType(),
            request.getInputStream().readAllBytes()),
        response);
  }

  private static void showParts(HttpServletRequest request, HttpServletResponse response)
      throws Exception {
    Path saved = Files.createTempFile(folder, "part", "");
    request.getPart("file").write(saved.toString());
    List<Object> shown =
        List.of(
            request.getParameter("note"),
            request.getParameterMap().keySet(),
            request.getParts().stream().map(Part::getName).toList(),
            request.getPart("file").getSubmittedFileName(),
            request.getPart("file").getContentType(),
            HexFormat.of().formatHex(Files.readAllBytes(saved)),
            request.getInputStream().readAllBytes().length);
    response.getOutputStream().write(shown.toString().getBytes(UTF_8));
  }

  @Test
  void thePartsOfAnUploadAreReadAsUsual() throws IOException {
    assertThat(sendTwice(api.upload("/files/parts"), Outcome.EFFECTED).body())
        .isEqualTo(
            "[café, [note], [note, file], a.bin, application/octet-stream, %s, %d]",
            OrdersApi.FILE_IN_HEX, OrdersApi.UPLOAD.length());
  }

  @Test
  void peopleAndAgentsShareARoute() throws IOException {
    assertThat(
            RawHttpConnection.bare(port, "POST /orders", "Authorization: Bearer anns-token")
                .status())
        .isEqualTo(201);
    assertThat(RawHttpConnection.bare(port, "POST /orders", "Authorization: Bearer guess").status())
        .isEqualTo(403);
    assertThat(conclusions).isEmpty();
    sendTwice(
        api.post("/orders", "{}").field("Authorization", "Bearer anns-token"), Outcome.EFFECTED);
  }
}
