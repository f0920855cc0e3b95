package dev.boundpermit.cli.openapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.boundpermit.verifier.trust.ActionType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Sends requests that a file allows through a decider and a verifier. {@code -Dopenapi.files=A,B}
 * adds other files, and prints the figures that docs/openapi.md gives.
 */
class GeneratedRequestsTest {
  private static final double[] FULLNESS = {0, 0.3, 0.6, 1};
  private static final String OWN = "src/test/resources/orders.openapi.yaml";

  private int sent;
  private int passed;
  private final List<String> uncovered = new ArrayList<>();
  private final List<String> withoutAction = new ArrayList<>();
  private final List<String> wrong = new ArrayList<>();

  static Stream<String> files() {
    return Stream.of((OWN + ',' + System.getProperty("openapi.files", "")).split(","));
  }

  @ParameterizedTest
  @MethodSource("files")
  void noBoundRefusesWhatTheSchemasAllow(String file, @TempDir Path folder) throws IOException {
    String text = Files.readString(Path.of(file));
    JsonNode root = Specification.parse(text, file).root();
    String base = root.at("/servers/0/url").asText().replaceAll("^[^/]*//[^/]*|/$", "");
    RandomRequests requests = new RandomRequests(root, 16);
    try (Deployment deployment = new Deployment(text, folder)) {
      for (Map.Entry<String, JsonNode> path : root.path("paths").properties()) {
        for (String method :
            List.of("get", "put", "post", "delete", "options", "head", "patch", "trace")) {
          if (path.getValue().has(method)) {
            tryOperation(deployment, requests, base, path, method, file.equals(OWN) ? 5 : 1);
          }
        }
      }
      Translation translation = deployment.translation;
      if (file.equals(OWN)) {
        assertThat(uncovered).hasSameSizeAs(translation.closed()).hasSize(1);
        assertThat(withoutAction).isEmpty();
      } else {
        System.out.printf(
            "%s: %d operations, %d open, %d covered, %d narrowed, %d bounds; %d requests, %d passed, %d without an action, %d wrong%n",
            file,
            translation.operations(),
            translation.operations() - translation.closed().size(),
            translation.operations() - uncovered.size(),
            translation.narrowed(),
            translation.bounds(),
            sent,
            passed,
            withoutAction.size(),
            wrong.size());
        Stream.of(uncovered, withoutAction).flatMap(List::stream).forEach(System.out::println);
      }
      assertThat(wrong).isEmpty();
    }
  }

  private void tryOperation(
      Deployment deployment,
      RandomRequests requests,
      String base,
      Map.Entry<String, JsonNode> path,
      String field,
      int rounds) {
    String method = field.toUpperCase(Locale.ROOT);
    String title = method + ' ' + path.getKey();
    if (deployment.translation.closed().stream()
        .anyMatch(closed -> title.equals(closed.method() + ' ' + closed.path()))) {
      uncovered.add("closed " + title);
      return;
    }
    JsonNode operation = path.getValue().path(field);
    List<String> mediaTypes = requests.mediaTypes(operation);
    int passedBefore = passed;
    for (String mediaType : mediaTypes.isEmpty() ? List.of("") : mediaTypes) {
      for (int i = 0; i < rounds * FULLNESS.length; i++) {
        requests
            .of(
                base + path.getKey(),
                path.getValue(),
                operation,
                mediaType,
                FULLNESS[i % FULLNESS.length])
            .ifPresent(sample -> send(deployment, method, base + path.getKey(), sample));
      }
    }
    if (passed == passedBefore) {
      uncovered.add("no request passed " + title);
    }
  }

  private void send(
      Deployment deployment, String method, String template, RandomRequests.Sample sample) {
    String result = deployment.send(method, sample.target(), sample.headers(), sample.body());
    String expected = method.matches("GET|HEAD") ? Deployment.READ : Deployment.WRITE;
    ActionType type = deployment.trust.actionTypes().get(result.replace(expected, ""));
    sent++;
    if (type != null && shape(type.route()).equals(shape(method + ' ' + template))) {
      passed++;
    } else {
      (result.startsWith("no action") ? withoutAction : wrong)
          .add(method + ' ' + template + ": " + result);
    }
  }

  private static String shape(String route) {
    return route.replaceAll("\\{[^}]*}", "{}");
  }
}
