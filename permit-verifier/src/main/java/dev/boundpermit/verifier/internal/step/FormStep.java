package dev.boundpermit.verifier.internal.step;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.JwsHeader;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.PermitToken;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.internal.context.StepFailure;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Step 1: the request has one permit, which is well formed and cannot be parsed in two ways. */
public final class FormStep {
  private static final List<String> REQUIRED =
      List.of(
          "iss",
          "sub",
          "aud",
          "jti",
          "iat",
          "nbf",
          "exp",
          "authorization_details",
          "action_digest",
          "verdict",
          "currentness");

  private final RequestLimits limits;

  /** All the permits of one key have the same header. */
  private volatile CompactJws.@Nullable Header lastHeader;

  public FormStep(RequestLimits limits) {
    this.limits = limits;
  }

  public PermitToken check(Request request) throws StepFailure {
    CompactJws jws = parse(request.headers(Binding.PERMIT));
    Map<String, @Nullable Object> claims = jws.claims();

    for (String name : REQUIRED) {
      if (!claims.containsKey(name)) {
        throw malformed("the permit has no " + name + " claim");
      }
    }
    if (!"permit".equals(claims.get("verdict"))) {
      throw wrong(claims, "verdict", "permit");
    }
    PermitToken token =
        new PermitToken(jws, text(claims, "iss"), text(claims, "sub"), text(claims, "jti"));
    if (claims.containsKey("parent")) {
      throw StepFailure.refused(
          Step.FORM, Reason.CHAINED_PERMIT_UNSUPPORTED, "the permit has a parent claim");
    }
    return token;
  }

  private CompactJws parse(List<String> lines) throws StepFailure {
    if (lines.size() != 1) {
      throw malformed(
          "the request must carry one permit",
          "1 " + Binding.PERMIT + " field",
          String.valueOf(lines.size()));
    }
    String text = lines.get(0);
    if (text.length() > limits.permitBytes()) {
      throw malformed(
          "the permit is too large",
          "at most " + limits.permitBytes() + " bytes",
          String.valueOf(text.length()));
    }
    try {
      CompactJws.Header known = lastHeader;
      CompactJws jws = CompactJws.parse(text, limits.json(), FormStep::requireHeader, known);
      if (known == null || !known.encoded().equals(jws.spelledHeader().encoded())) {
        lastHeader = jws.spelledHeader();
      }
      return jws;
    } catch (FormatException e) {
      throw StepFailure.refused(Step.FORM, Reason.MALFORMED, e);
    }
  }

  private static void requireHeader(Map<String, @Nullable Object> header) throws StepFailure {
    Set<JwsHeader.Defect> defects = JwsHeader.defects(header, PermitFormat.TYPE);
    if (defects.contains(JwsHeader.Defect.TYPE)) {
      throw wrong(header, "typ", PermitFormat.TYPE);
    } else if (defects.contains(JwsHeader.Defect.ALGORITHM)) {
      throw wrong(header, "alg", String.join(" or ", PermitFormat.ALGORITHMS));
    } else if (!defects.isEmpty()) {
      throw malformed("the permit's header has crit, and no extension is understood");
    }
  }

  private static StepFailure wrong(
      Map<String, @Nullable Object> members, String name, String expected) {
    return malformed(
        "the permit's " + name + " is wrong", expected, JsonWriter.brief(members.get(name)));
  }

  private static String text(Map<String, @Nullable Object> claims, String name) throws StepFailure {
    if (claims.get(name) instanceof String value && !value.isEmpty()) {
      return value;
    }
    throw wrong(claims, name, "a non-empty string");
  }

  private static StepFailure malformed(String detail) {
    return StepFailure.refused(Step.FORM, Reason.MALFORMED, detail);
  }

  private static StepFailure malformed(String detail, String expected, String found) {
    return StepFailure.refused(Step.FORM, Reason.MALFORMED, detail, expected, found);
  }
}
