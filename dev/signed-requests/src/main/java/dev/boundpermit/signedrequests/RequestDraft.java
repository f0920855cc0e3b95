package dev.boundpermit.signedrequests;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * A valid permit and request, with the trust that accepts them. A test changes one thing, and the
 * draft signs whatever results.
 */
public final class RequestDraft {
  public static final List<String> REQUIRED_COMPONENTS =
      List.of(
          "@method",
          "@authority",
          "@path",
          "@query",
          "content-digest",
          "idempotency-key",
          "aadp-permit");

  public static final String CLOSE_PATH = "/.well-known/aadp-close";

  public final Map<String, Object> trust = Baseline.trust();
  public final Map<String, Object> world = JsonTrees.object();
  public final Map<String, Object> header =
      JsonTrees.object("alg", "EdDSA", "typ", "aadp-permit+jwt", "kid", "k1");
  public final Map<String, Object> claims;
  public final List<String> covered = new ArrayList<>(REQUIRED_COMPONENTS);
  public final Map<String, Object> parameters =
      JsonTrees.object(
          "created", Baseline.NOW, "keyid", TestKey.AGENT.thumbprint(), "alg", "ed25519");
  public long now = Baseline.NOW;
  public boolean leftOpen;
  public boolean effectUnknown;
  public TestKey issuer = TestKey.ISSUER;
  public TestKey presenter = TestKey.AGENT;
  public Function<String, byte[]> payloadBytes = Encodings::utf8;
  public UnaryOperator<String> tokenEdit = token -> token;

  private final Map<String, String> componentValues = new HashMap<>();
  private final List<Consumer<MutableRequest>> beforeSigning = new ArrayList<>();
  private final List<Consumer<MutableRequest>> afterSigning = new ArrayList<>();
  private String target = "/v1/transfers";
  private byte[] body = Encodings.utf8(Baseline.BODY);

  public RequestDraft(String label) {
    claims = Baseline.claims(Encodings.url64(Arrays.copyOf(TestKey.seeded(label), 16)));
  }

  @CanIgnoreReturnValue
  public RequestDraft claim(String path, Object value) {
    JsonTrees.set(claims, path, value);
    return this;
  }

  @CanIgnoreReturnValue
  public RequestDraft header(String name, Object value) {
    JsonTrees.set(header, name, value);
    return this;
  }

  @CanIgnoreReturnValue
  public RequestDraft entry(String name, Object value) {
    return claim("authorization_details 0 " + name, value);
  }

  @CanIgnoreReturnValue
  public RequestDraft trust(String path, Object value) {
    JsonTrees.set(trust, path, value);
    return this;
  }

  /** Changes a setting of the issuer's entry in the trust. */
  @CanIgnoreReturnValue
  public RequestDraft trusted(String path, Object value) {
    return trust("issuers 0 " + path, value);
  }

  @CanIgnoreReturnValue
  public RequestDraft type(String name, String setting, Object value) {
    return trust("action_types " + name + " " + setting, value);
  }

  @CanIgnoreReturnValue
  public RequestDraft world(String name, Object value) {
    world.put(name, value);
    return this;
  }

  @CanIgnoreReturnValue
  public RequestDraft parameter(String name, Object value) {
    JsonTrees.set(parameters, name, value);
    return this;
  }

  /** Signs this value for a component, which is added if it is not yet covered. */
  @CanIgnoreReturnValue
  public RequestDraft cover(String component, String value) {
    if (!covered.contains(component)) {
      covered.add(component);
    }
    componentValues.put(component, value);
    return this;
  }

  /** Sets the recipient's clock, and signs the request at that time. */
  @CanIgnoreReturnValue
  public RequestDraft at(long seconds) {
    now = seconds;
    return parameter("created", seconds);
  }

  @CanIgnoreReturnValue
  public RequestDraft target(String value) {
    target = value;
    return this;
  }

  @CanIgnoreReturnValue
  public RequestDraft body(byte[] value) {
    body = value.clone();
    return this;
  }

  @CanIgnoreReturnValue
  public RequestDraft body(String text) {
    return body(Encodings.utf8(text));
  }

  /** Makes it the close of its permit. */
  @CanIgnoreReturnValue
  public RequestDraft closing() {
    return target(CLOSE_PATH).body("");
  }

  /** Makes the permit one for the action with this canonical form. */
  @CanIgnoreReturnValue
  public RequestDraft decided(String canonical) {
    return claim("action_digest", Baseline.actionDigest(canonical));
  }

  /** Makes it a request of the type without limits, with a permit for this canonical form. */
  @CanIgnoreReturnValue
  public RequestDraft note(String sent, String canonical) {
    return claim("authorization_details", JsonTrees.array(JsonTrees.object("type", Baseline.NOTE)))
        .target("/v1/notes")
        .body(sent)
        .decided(canonical);
  }

  @CanIgnoreReturnValue
  public RequestDraft mandate() {
    return claim(
        "mandate", JsonTrees.object("type", "payment", "id", "m-1", "digest", Baseline.MANDATE));
  }

  @CanIgnoreReturnValue
  public RequestDraft field(String name, String value) {
    return signed(wire -> wire.set(name, value));
  }

  /** Changes the request before the presenter signs it. */
  @CanIgnoreReturnValue
  public RequestDraft signed(Consumer<MutableRequest> change) {
    beforeSigning.add(change);
    return this;
  }

  /** Changes the request on its way. */
  @CanIgnoreReturnValue
  public RequestDraft sent(Consumer<MutableRequest> change) {
    afterSigning.add(change);
    return this;
  }

  /** Makes the permit status-checked, with entry 3 of its issuer's list. */
  @CanIgnoreReturnValue
  public RequestDraft statusChecked() {
    return claim("currentness", "status-checked")
        .claim(
            "status",
            JsonTrees.object("status_list", JsonTrees.object("idx", 3, "uri", StatusListDraft.URL)))
        .trusted("status_uri_prefix", Baseline.ISSUER + "/status/");
  }

  /** Gives the trust one rule, called cap, that limits a transfer's amount. */
  @CanIgnoreReturnValue
  public RequestDraft capped(String mode, String max) {
    Object limits =
        JsonTrees.object(
            Baseline.TRANSFER, JsonTrees.array(JsonTrees.object("at", "/amount_eur", "max", max)));
    return trust(
        "rules",
        JsonTrees.array(
            JsonTrees.object("name", "cap", "version", 2, "mode", mode, "limits", limits)));
  }

  public String token() {
    String input =
        Encodings.url64(Encodings.utf8(JsonTrees.write(header)))
            + '.'
            + Encodings.url64(payloadBytes.apply(JsonTrees.write(claims)));
    return tokenEdit.apply(input + '.' + Encodings.url64(issuer.sign(input)));
  }

  public MutableRequest wire() {
    MutableRequest wire = new MutableRequest();
    wire.target = target;
    wire.body = body.clone();
    wire.add("Content-Type", "application/json");
    wire.add("AADP-Permit", token());
    wire.add("Content-Digest", Encodings.digest(body));
    wire.add("Idempotency-Key", JsonTrees.write(String.valueOf(claims.get("jti"))));
    beforeSigning.forEach(change -> change.accept(wire));
    wire.add("Signature-Input", "sig1=" + signatureInput());
    wire.add("Signature", "sig1=:" + Encodings.base64(presenter.sign(signatureBase(wire))) + ":");
    afterSigning.forEach(change -> change.accept(wire));
    return wire;
  }

  public String signatureBase(MutableRequest wire) {
    return covered.stream()
            .map(component -> identifier(component) + ": " + valueOf(component, wire) + '\n')
            .collect(Collectors.joining())
        + "\"@signature-params\": "
        + signatureInput();
  }

  private String signatureInput() {
    return covered.stream().map(RequestDraft::identifier).collect(Collectors.joining(" ", "(", ")"))
        + parameters.entrySet().stream()
            .map(
                parameter -> ';' + parameter.getKey() + '=' + JsonTrees.write(parameter.getValue()))
            .collect(Collectors.joining());
  }

  private static String identifier(String component) {
    return component.replaceFirst("^[^;]*", "\"$0\"");
  }

  private String valueOf(String component, MutableRequest wire) {
    int mark = wire.target.indexOf('?');
    return componentValues.getOrDefault(
        component,
        switch (component) {
          case "@method" -> wire.method;
          case "@authority" -> wire.authority;
          case "@path" -> mark < 0 ? wire.target : wire.target.substring(0, mark);
          case "@query" -> mark < 0 ? "?" : wire.target.substring(mark);
          default -> wire.get(component);
        });
  }
}
