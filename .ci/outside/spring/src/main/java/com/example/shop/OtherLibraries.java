package com.example.shop;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.spring.test.TestPermits;
import dev.boundpermit.verifier.trust.Trust;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.springframework.mock.web.MockHttpServletRequest;

/** Uses the decider and the test helper, which the service itself does not load. */
public final class OtherLibraries {
  // The pattern and the network make the decider load RE2/J and IPAddress.
  private static final String POLICIES =
      """
      effects:
        outside: {min_tier: 3}
      policies:
        - action_type: mail.send
          tier: 1
          dry_run: false
          compensating_command: mail.send
          bounds: {required: [to], optional: [link]}
          param_effects:
            - {param: to, pattern: "ext-.*", add_effects: [outside]}
            - {param: link, url: {cidrs: [192.0.2.0/24]}, add_effects: [outside]}
      """;

  public static void main(String[] args) throws Exception {
    try (Decider decider =
        Decider.builder()
            .policies(PolicySet.parse(POLICIES))
            .issuer("https://issuer.example")
            .key(SigningKey.load(Path.of("issuer.jwk")))
            .sqlite(Path.of("decider.db"))) {
      if (!permits(decider, "colleague") || permits(decider, "ext-shop")) {
        throw new AssertionError("the decider did not follow the policy's pattern");
      }
    }

    MockHttpServletRequest request = new MockHttpServletRequest("POST", "/v1/transfers");
    request.setContent(Files.readAllBytes(Path.of("transfer.json")));
    request.setContentType("application/json");
    TestPermits.like(Trust.load(Path.of("trust.yaml")))
        .permit("payments.transfer/1", Action.parse(Files.readString(Path.of("transfer.json"))))
        .postProcessRequest(request);
    if (request.getHeader("Signature") == null) {
      throw new AssertionError("the test helper did not sign the request");
    }
  }

  private static boolean permits(Decider decider, String to) {
    ActionRequest request = ActionRequest.builder("mail.send").params(Map.of("to", to)).build();
    return decider.decide(Caller.named("agent-7"), request).kind() == Decision.Kind.PERMITTED;
  }
}
