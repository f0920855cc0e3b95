package dev.boundpermit.server.decider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

class OpenApiTest {
  private static Object at(Object yaml, String... path) {
    for (String name : path) {
      yaml = ((Map<?, ?>) yaml).get(name);
    }
    return yaml;
  }

  private static Set<String> members(Object body) {
    return StrictJson.object(ResponseJson.write(body), JsonLimits.DEFAULT).keySet();
  }

  @Test
  void theFileHasTheRoutesAndTheMembersThatTheServiceHas(@TempDir Path folder) throws IOException {
    Object api = new Yaml().load(Files.readString(Path.of("../schemas/decider.openapi.yaml")));
    try (Decider decider =
        Decider.builder()
            .policies(PolicySet.parse("policies: [{action_type: a, tier: 3}]"))
            .sqlite(folder.resolve("d.db"))) {
      assertThat(
              StrictJson.asObject(at(api, "paths")).entrySet().stream()
                  .map(path -> StrictJson.asObject(path.getValue()).keySet() + path.getKey()))
          .containsExactlyElementsOf(
              new Routes(decider, List.of())
                  .all.stream()
                      .map(route -> Set.of(Text.lowerAscii(route.method())) + route.path())
                      .toList());
      Object decision = at(api, "components", "schemas", "Decision", "properties");
      Set<String> answered =
          new HashSet<>(
              members(
                  DecisionBody.of(
                      decider.decide(Caller.named("a"), ActionRequest.builder("a").build()))));
      // An answer has this member only when it is true.
      answered.add("withheld");
      assertThat(StrictJson.asObject(decision)).containsOnlyKeys(answered);
      assertThat(at(decision, "reason", "enum"))
          .isEqualTo(Arrays.stream(Reason.values()).map(Reason::code).toList());
      assertThat(at(decision, "decision", "enum"))
          .isEqualTo(Arrays.stream(Decision.Kind.values()).map(Decision.Kind::code).toList());
      assertThat(at(api, "components", "schemas", "ApprovalState", "enum"))
          .isEqualTo(Arrays.stream(Approval.State.values()).map(Approval.State::code).toList());
      assertThat(StrictJson.asObject(at(api, "components", "schemas", "Approval", "properties")))
          .containsOnlyKeys(members(ApprovalBody.of(decider.approvals().pending().get(0))));
    }
  }
}
