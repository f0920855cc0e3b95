package dev.boundpermit.testvectors;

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

/** One valid exchange, of which a test changes one thing. It signs whatever it is given. */
final class Draft {
  static final List<String> SEVEN =
      List.of(
          "@method",
          "@authority",
          "@path",
          "@query",
          "content-digest",
          "idempotency-key",
          "aadp-permit");

  final Map<String, Object> trust = Setup.trust();
  final Map<String, Object> world = Json.object();
  final Map<String, Object> header =
      Json.object("alg", "EdDSA", "typ", "aadp-permit+jwt", "kid", "k1");
  final Map<String, Object> claims;
  final List<String> covered = new ArrayList<>(SEVEN);
  final Map<String, Object> parameters =
      Json.object("created", Setup.NOW, "keyid", Party.AGENT.thumbprint(), "alg", "ed25519");
  long now = Setup.NOW;
  boolean leftOpen;
  Party issuer = Party.ISSUER;
  Party presenter = Party.AGENT;
  Function<String, byte[]> payloadBytes = Bytes::utf8;
  UnaryOperator<String> tokenEdit = token -> token;

  private final Map<String, String> componentValues = new HashMap<>();
  private final List<Consumer<Wire>> beforeSigning = new ArrayList<>();
  private final List<Consumer<Wire>> afterSigning = new ArrayList<>();
  private String target = "/v1/transfers";
  private byte[] body = Bytes.utf8(Setup.BODY);

  Draft(String label) {
    claims = Setup.claims(Bytes.url64(Arrays.copyOf(Party.seeded(label), 16)));
  }

  @CanIgnoreReturnValue
  Draft claim(String path, Object value) {
    Json.set(claims, path, value);
    return this;
  }

  @CanIgnoreReturnValue
  Draft header(String name, Object value) {
    Json.set(header, name, value);
    return this;
  }

  @CanIgnoreReturnValue
  Draft entry(String name, Object value) {
    return claim("authorization_details 0 " + name, value);
  }

  @CanIgnoreReturnValue
  Draft trust(String path, Object value) {
    Json.set(trust, path, value);
    return this;
  }

  /** Changes a setting of the issuer's entry in the trust. */
  @CanIgnoreReturnValue
  Draft trusted(String path, Object value) {
    return trust("issuers 0 " + path, value);
  }

  @CanIgnoreReturnValue
  Draft type(String name, String setting, Object value) {
    return trust("action_types " + name + " " + setting, value);
  }

  @CanIgnoreReturnValue
  Draft world(String name, Object value) {
    world.put(name, value);
    return this;
  }

  @CanIgnoreReturnValue
  Draft parameter(String name, Object value) {
    Json.set(parameters, name, value);
    return this;
  }

  /** Signs this value for a component, which is added if it is not yet covered. */
  @CanIgnoreReturnValue
  Draft cover(String component, String value) {
    if (!covered.contains(component)) {
      covered.add(component);
    }
    componentValues.put(component, value);
    return this;
  }

  /** Sets the recipient's clock, and signs the request at that time. */
  @CanIgnoreReturnValue
  Draft at(long seconds) {
    now = seconds;
    return parameter("created", seconds);
  }

  @CanIgnoreReturnValue
  Draft target(String value) {
    target = value;
    return this;
  }

  @CanIgnoreReturnValue
  Draft body(byte[] value) {
    body = value.clone();
    return this;
  }

  @CanIgnoreReturnValue
  Draft body(String text) {
    return body(Bytes.utf8(text));
  }

  /** Makes the permit one for the action with this canonical form. */
  @CanIgnoreReturnValue
  Draft decided(String canonical) {
    return claim("action_digest", Setup.actionDigest(canonical));
  }

  /** Makes it a request of the type without limits, with a permit for this canonical form. */
  @CanIgnoreReturnValue
  Draft note(String sent, String canonical) {
    return claim("authorization_details", Json.array(Json.object("type", Setup.NOTE)))
        .target("/v1/notes")
        .body(sent)
        .decided(canonical);
  }

  @CanIgnoreReturnValue
  Draft mandate() {
    return claim("mandate", Json.object("type", "payment", "id", "m-1", "digest", Setup.MANDATE));
  }

  @CanIgnoreReturnValue
  Draft field(String name, String value) {
    return signed(wire -> wire.set(name, value));
  }

  /** Changes the request before the presenter signs it. */
  @CanIgnoreReturnValue
  Draft signed(Consumer<Wire> change) {
    beforeSigning.add(change);
    return this;
  }

  /** Changes the request on its way. */
  @CanIgnoreReturnValue
  Draft sent(Consumer<Wire> change) {
    afterSigning.add(change);
    return this;
  }

  String token() {
    String input =
        Bytes.url64(Bytes.utf8(Json.write(header)))
            + '.'
            + Bytes.url64(payloadBytes.apply(Json.write(claims)));
    return tokenEdit.apply(input + '.' + Bytes.url64(issuer.sign(input)));
  }

  Wire wire() {
    Wire wire = new Wire();
    wire.target = target;
    wire.body = body.clone();
    wire.add("Content-Type", "application/json");
    wire.add("AADP-Permit", token());
    wire.add("Content-Digest", Bytes.digest(body));
    wire.add("Idempotency-Key", Json.write(String.valueOf(claims.get("jti"))));
    beforeSigning.forEach(change -> change.accept(wire));
    wire.add("Signature-Input", "sig1=" + signatureInput());
    wire.add("Signature", "sig1=:" + Bytes.base64(presenter.sign(signatureBase(wire))) + ":");
    afterSigning.forEach(change -> change.accept(wire));
    return wire;
  }

  String signatureBase(Wire wire) {
    return covered.stream()
            .map(component -> identifier(component) + ": " + valueOf(component, wire) + '\n')
            .collect(Collectors.joining())
        + "\"@signature-params\": "
        + signatureInput();
  }

  private String signatureInput() {
    return covered.stream().map(Draft::identifier).collect(Collectors.joining(" ", "(", ")"))
        + parameters.entrySet().stream()
            .map(parameter -> ';' + parameter.getKey() + '=' + Json.write(parameter.getValue()))
            .collect(Collectors.joining());
  }

  private static String identifier(String component) {
    return component.replaceFirst("^[^;]*", "\"$0\"");
  }

  private String valueOf(String component, Wire wire) {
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
