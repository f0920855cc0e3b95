package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.util.List;

/** What refusals, large bodies and minting cost. */
final class OtherRequests {
  private static final int TURN = 32;
  private static final int MIB = Traffic.KIB * Traffic.KIB;

  private final Traffic traffic;
  private final PermitVerifier verifier;
  private final Ratio.Side verified;

  private OtherRequests(Traffic traffic) {
    this.traffic = traffic;
    verifier = traffic.verifier(MemoryConsumeStore.create());
    verified = Ratio.times(TURN, new VerifiedRequest(traffic)::verify);
  }

  static void run(Traffic traffic) throws Exception {
    OtherRequests others = new OtherRequests(traffic);
    others.refusals();
    others.minting();
    largeBodies();
  }

  private void refusals() throws Exception {
    Traffic.Sent sent = traffic.requests.get(0);
    String permit = sent.field("AADP-Permit");
    String header = permit.substring(0, permit.indexOf('.'));
    Ratio.highest(
            refusal(Step.FORM, sent.with("AADP-Permit", "no permit")),
            refusal(Step.FORM, sent.with("AADP-Permit", permit + '=')),
            refusal(
                Step.FORM, sent.with("AADP-Permit", header + '.' + encoded("{\"a\":x}") + ".AA")),
            refusal(
                Step.FORM,
                sent.with(
                    "AADP-Permit",
                    encoded("{\"alg\":\"none\"}") + permit.substring(header.length()))))
        .atMost(0.05, "the most expensive of four malformed permits, over a verified request");
    String[] parts = permit.split("\\.", -1);
    String chained =
        encoded(
            new String(Base64Url.decode(parts[1]), UTF_8).replaceFirst("\\{", "{\"parent\":1,"));
    refusal(Step.FORM, sent.with("AADP-Permit", header + '.' + chained + '.' + parts[2]))
        .atMost(
            0.05, "a whole permit that step 1 refuses for its last claim, over a verified request");
    refusal(
            Step.ISSUER,
            sent.with(
                "AADP-Permit",
                header
                    + '.'
                    + parts[1]
                    + traffic.requests.get(1).field("AADP-Permit").replaceFirst(".*\\.", ".")))
        .show("a forged permit, over a verified request");
    byte[] deep = ("{\"a\":" + "[".repeat(500) + "]".repeat(500) + '}').getBytes(UTF_8);
    Ratio.highest(
            refusal(Step.FORM, sent.with("AADP-Permit", permit + "A".repeat(MIB))),
            refusal(
                Step.FORM, sent.with("AADP-Permit", header + '.' + Base64Url.encode(deep) + ".AA")),
            refusal(Step.CONTENT, new Traffic.Sent(sent.fields(), new byte[8 * MIB])),
            refusal(Step.SIGNATURE, sent.with("Signature-Input", "a".repeat(MIB))))
        .atMost(1, "the most expensive of four inputs past a limit, over a verified request");
  }

  /** Both sides build their request, unless it is huge: copying that is the server's work. */
  private Ratio refusal(Step step, Traffic.Sent sent) throws Exception {
    Request huge = sent.body().length > MIB ? sent.request() : null;
    Ratio.Side refused =
        () -> {
          if (!(verifier.verify(huge == null ? sent.request() : huge) instanceof Refused refusal
              && refusal.step() == step)) {
            throw new IllegalStateException("a request was not refused at " + step);
          }
        };
    Ratio.times(10_000, refused).run();
    return Ratio.byTurns(verified, Ratio.times(TURN, refused), 0.5, 0.7);
  }

  private void minting() throws Exception {
    Traffic.Sent sent = traffic.requests.get(0);
    Action action = Action.parse(new String(sent.body(), UTF_8));
    byte[] permit = BareChecks.Signed.permit(sent).message();
    byte[] base = sent.signatureBase();
    Object[] kept = new Object[1];
    Ratio.byTurns(
            Ratio.times(
                TURN,
                () ->
                    kept[0] = List.of(traffic.issuerKey.sign(permit), traffic.agentKey.sign(base))),
            Ratio.times(
                TURN, () -> kept[0] = traffic.mintAndSign(action, sent.body(), traffic.signer)),
            8,
            3)
        .atMost(1.25, "minting and signing, over the two bare signatures");
  }

  private static void largeBodies() throws Exception {
    Ratio.Side small = new VerifiedRequest(new Traffic(16, 100 * Traffic.KIB, 1000, null))::verify;
    Ratio.Side large = new VerifiedRequest(new Traffic(16, MIB, 10_240, null))::verify;
    Ratio.byTurns(small, large, 3, 3).atMost(11, "a body of 1 MiB over one of 100 KiB: time");
    Ratio.of(Ratio.bytes(Ratio.times(16, large)) / Ratio.bytes(Ratio.times(16, small)))
        .atMost(11, "a body of 1 MiB over one of 100 KiB: memory allocated");
  }

  private static String encoded(String json) {
    return Base64Url.encode(json.getBytes(UTF_8));
  }
}
