package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.internal.sf.FieldParser;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The parsers written here, each with what must hold for any input. Only a {@link FormatException}
 * may come out.
 */
public enum Fuzzed {
  FIELDS {
    @Override
    void feed(byte[] input) {
      String text = new String(input, ISO_8859_1);
      survives(text, FieldParser::dictionary, FieldSerializer::dictionary);
      survives(text, FieldParser::list, FieldSerializer::list);
      survives(text, FieldParser::item, FieldSerializer::member);
    }
  },
  /**
   * Lines: the signature's input, the method, the authority, the target, and then names and values
   * by turns.
   */
  BASE {
    @Override
    void feed(byte[] input) {
      String[] lines = new String(input, ISO_8859_1).split("\n", -1);
      if (lines.length >= 4
          && FieldParser.dictionary("s=" + lines[0]).get("s") instanceof Member.InnerList covered) {
        Request.Builder request = Request.builder(lines[1], lines[2], lines[3]);
        for (int i = 4; i + 1 < lines.length; i += 2) {
          request.header(lines[i], lines[i + 1].replace('\1', '\n'));
        }
        String base =
            SignatureBase.of(request.build(), covered, SignatureBase.AbsentQuery.QUESTION_MARK);
        require(
            base.chars().allMatch(c -> c == '\n' || c == '\t' || (c >= ' ' && c <= '~')),
            "a base is ASCII");
        require(base.lines().count() == covered.items().size() + 1, "no value adds a line");
      }
    }
  },
  JSON {
    @Override
    void feed(byte[] input) {
      var unused = JsonAgreement.require(input, JsonLimits.DEFAULT);
      Map<String, Object> parsed = StrictJson.object(input, JsonLimits.DEFAULT);
      // Through an action, which must refuse each number that RFC 8785 would round.
      String canonical = Action.of(parsed).toJson();
      Map<String, Object> again =
          infallibly(() -> StrictJson.object(canonical, JsonLimits.HIGHEST));
      require(means(parsed, again), "the canonical form means what was read");
      require(
          infallibly(() -> CanonicalJson.write(again)).equals(canonical),
          "it is its own canonical form");
    }
  },
  /**
   * The input as a token; or, if it starts with a brace, as claims that a trusted issuer signed.
   */
  TOKEN {
    @Override
    void feed(byte[] input) {
      String text = new String(input, ISO_8859_1);
      if (text.startsWith("{")) {
        String signed =
            Base64Url.encode("{\"alg\":\"EdDSA\",\"typ\":\"aadp-permit+jwt\"}".getBytes(UTF_8))
                + '.'
                + Base64Url.encode(input);
        String token = signed + '.' + Base64Url.encode(KEY.sign(signed.getBytes(UTF_8)));
        judged(
            Request.builder("POST", "payments.example", "/").header("AADP-Permit", token).build());
        var unused =
            StatusList.read(
                CompactJws.parse(token, JsonLimits.DEFAULT).claims().get("status_list"));
      } else {
        require(
            CompactJws.parse(text, JsonLimits.DEFAULT).text().equals(text),
            "a token is kept as it came");
        for (String part : text.split("\\.", -1)) {
          require(
              Base64Url.encode(Base64.getUrlDecoder().decode(part)).equals(part),
              "a part has one spelling");
        }
      }
    }
  },
  REQUEST {
    @Override
    void feed(byte[] input) {
      judged(SavedRequest.read(input, "https"));
    }
  };

  private static final SigningKey KEY =
      SigningKey.parse(
          "{\"kty\":\"OKP\",\"crv\":\"Ed25519\",\"x\":\"O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik\",\"d\":\""
              + "A".repeat(43)
              + "\"}");
  private static final PermitVerifier VERIFIER = verifier();

  abstract void feed(byte[] input);

  /** Jazzer calls it first, so that loading the classes does not count against an input's time. */
  public static void fuzzerInitialize() {
    judged(Request.builder("GET", "a", "/").build());
  }

  /** Jazzer's way in. */
  public static void fuzzerTestOneInput(byte[] input) {
    var unused = valueOf(System.getProperty("fuzz.target").toUpperCase(Locale.ROOT)).takes(input);
  }

  /** Returns whether the parser took the input. */
  boolean takes(byte[] input) {
    try {
      feed(input);
      return true;
    } catch (FormatException e) {
      require(
          Text.printable(e.getMessage()).equals(e.getMessage()), "a complaint is safe to print");
      return false;
    }
  }

  private static <T> void survives(
      String text, Function<String, T> parse, Function<T, String> write) {
    T parsed;
    try {
      parsed = parse.apply(text);
    } catch (FormatException ofAnotherType) {
      return;
    }
    String written = infallibly(() -> write.apply(parsed));
    require(
        infallibly(() -> write.apply(parse.apply(written))).equals(written),
        "a field is written one way");
  }

  private static boolean means(Object one, Object other) {
    if (one instanceof Map<?, ?> a && other instanceof Map<?, ?> b) {
      return a.keySet().equals(b.keySet())
          && a.keySet().stream().allMatch(name -> means(a.get(name), b.get(name)));
    } else if (one instanceof List<?> a && other instanceof List<?> b) {
      return a.size() == b.size()
          && IntStream.range(0, a.size()).allMatch(i -> means(a.get(i), b.get(i)));
    } else if (one instanceof Number && other instanceof Number) {
      return new BigDecimal(one.toString()).compareTo(new BigDecimal(other.toString())) == 0;
    }
    return Objects.equals(one, other);
  }

  private static void judged(Request request) {
    VERIFIER
        .firstFailure(request, null)
        .ifPresent(
            verdict -> {
              require(
                  !(verdict instanceof CouldNotCheck unchecked
                      && unchecked.dependency() == Dependency.INTERNAL),
                  "no step breaks: " + verdict);
              require(
                  Text.printable(verdict.toString()).equals(verdict.toString()),
                  "a verdict is safe to print");
            });
  }

  private static <T> T infallibly(Supplier<T> step) {
    try {
      return step.get();
    } catch (FormatException e) {
      throw new AssertionError("what was read can be written, and read again", e);
    }
  }

  private static void require(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError(what);
    }
  }

  /** It also trusts the keys of the vectors, from which the seeds come. */
  private static PermitVerifier verifier() {
    String trust =
        """
        audience: https://payments.example
        action_types: {payments.transfer/1: {route: POST /v1/transfers}}
        issuers:
          - issuer: https://issuer.example
            keys: [%s, {kty: OKP, crv: Ed25519, kid: k1, x: N0-z65MoDXYsWVusuTU66bB0IB_iqWJFbqRAotdfq3c}]
            may_grant: {payments.transfer/1: [{at: /amount_eur, min: "0.01", max: "1000.00"}]}
        presenter_keys: [{kty: OKP, crv: Ed25519, x: 7MQyYGkYiQbvXK2v_e9SEbJlDZPyadE8tDP0U7zcbGU}]
        """;
    return PermitVerifier.builder()
        .trust(Trust.parseYaml(trust.formatted(KEY.verificationKey().toJwk())))
        .store(MemoryConsumeStore.create())
        .clock(Clock.fixed(Instant.ofEpochSecond(CommandFixture.NOW), ZoneOffset.UTC))
        .build();
  }
}
