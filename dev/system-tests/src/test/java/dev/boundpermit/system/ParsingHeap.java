package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.body.ParsingCost;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.Flood;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A process that verifies and decides on bodies of many shapes, with only as much heap free as the
 * estimate allows. Given names of shapes, it prints the least heap that each of those needs.
 */
final class ParsingHeap {
  private static final int BYTES = 96 * 1024;
  private static final int BALLAST = 16 * 1024;

  private ParsingHeap() {}

  static Map<String, String> shapes() {
    Map<String, String> shapes = new LinkedHashMap<>();
    for (String element :
        List.of(
            "{}",
            "[]",
            "[[[[[[[[0.5]]]]]]]]",
            "{\"\":{\"\":{\"\":{\"\":0.5}}}}",
            "17",
            "0.5",
            "1e20",
            "\"a\"",
            "null",
            "{\"id\":1234,\"name\":\"Ada Lovelace\",\"eur\":40.5}")) {
      shapes.put(element, Flood.listOf(element, BYTES));
    }
    shapes.put(
        "many names",
        IntStream.range(0, BYTES / 10)
            .mapToObj(i -> "\"" + i + "\":0.5")
            .collect(Collectors.joining(",", "{", "}")));
    shapes.put("ASCII", "{\"a\":\"" + "a".repeat(BYTES) + "\"}");
    shapes.put("ASCII and one euro sign", "{\"a\":\"€" + "a".repeat(BYTES) + "\"}");
    shapes.put("DEL", "{\"a\":\"" + "\u007f".repeat(BYTES) + "\"}");
    shapes.put("Greek", "{\"a\":\"" + "α".repeat(BYTES / 2) + "\"}");
    shapes.put("quotes", "{\"a\":\"" + "\\\"".repeat(BYTES / 2) + "\"}");
    shapes.put("a long name", "{\"€" + "aA".repeat(BYTES / 2) + "\":1,\"b\":1}");
    shapes.put("a long ASCII name", "{\"" + "aA".repeat(BYTES / 2) + "\":1,\"b\":1}");
    for (int members : List.of(5, 9, 17)) {
      String object =
          IntStream.range(0, members)
              .mapToObj(i -> "\"" + (char) ('a' + i) + "\":0.5")
              .collect(Collectors.joining(",", "{", "}"));
      shapes.put(members + " members", Flood.listOf(object, BYTES));
    }
    return shapes;
  }

  static Map<String, String> forms() {
    return Map.of(
        "a form's dotted name",
        "%E2%82%AC" + ".a".repeat(BYTES / 2) + "=1",
        "a form's long value",
        "a=%E2%82%AC" + "a".repeat(BYTES),
        "a form's control characters",
        "a=%E2%82%AC" + "\u0001".repeat(BYTES),
        "a form's many pairs",
        IntStream.range(0, 999).mapToObj(i -> i + "=1").collect(Collectors.joining("&")));
  }

  public static void main(String[] args) throws Exception {
    Agent agent = new Agent();
    PermitVerifier verifier = agent.verifier(MemoryConsumeStore.create()).build();
    try (Decider decider =
        Decider.builder()
            .key(agent.issuerKey)
            .rateLimit(1L << 32)
            .policies(
                PolicySet.parse(
                    "policies: [{action_type: ask, tier: 3, bounds: {strict_params: false}}]"))
            .sqlite(Path.of("decider.db"))) {
      boolean isWarm = false;
      for (Map.Entry<String, String> shape : shapes().entrySet()) {
        if (args.length > 0 && !List.of(args).contains(shape.getKey())) {
          continue;
        }
        byte[] body = shape.getValue().getBytes(UTF_8);
        ParsingCost cost = ParsingCost.ofJson();
        cost.add(ByteBuffer.wrap(body));
        // A mismatch costs the most, since step 9 then derives the action a second way for a hint.
        Request request = agent.order().body(body).request();
        BooleanSupplier verify = () -> isMismatch(verifier, request);
        BooleanSupplier decide = () -> decides(decider, body);
        // The first calls load classes, which is no cost of the body's.
        if (!isWarm && !(verify.getAsBoolean() && decide.getAsBoolean())) {
          throw new IllegalStateException(shape.getKey() + " fails with the whole heap");
        }
        isWarm = true;
        if (args.length > 0) {
          System.out.printf(
              "%s: for each byte, estimated %d, verifier %d, decider %d%n",
              shape.getKey(),
              cost.bytes() / body.length,
              least(verify, cost.bytes()) / body.length,
              least(decide, cost.bytes()) / body.length);
        } else if (fits(() -> verify.getAsBoolean() && decide.getAsBoolean(), cost.bytes())) {
          System.out.println("fits: " + shape.getKey());
        }
        if (args.length == 0 && shape.getKey().equals("{}") && !fits(decide, 16L * body.length)) {
          System.out.println("counting bytes would not do");
        }
      }
    }
    forms().forEach((name, form) -> checkForm(name, form.getBytes(UTF_8), agent, verifier, args));
  }

  private static void checkForm(
      String name, byte[] body, Agent agent, PermitVerifier verifier, String[] asked) {
    ParsingCost cost = ParsingCost.ofForm();
    cost.add(ByteBuffer.wrap(body));
    Request request = agent.form("POST").body(body).request();
    BooleanSupplier verify = () -> isMismatch(verifier, request);
    if (!verify.getAsBoolean()) {
      throw new IllegalStateException(name + " fails with the whole heap");
    } else if (List.of(asked).contains(name)) {
      System.out.printf(
          "%s: for each byte, estimated %d, verifier %d%n",
          name, cost.bytes() / body.length, least(verify, cost.bytes()) / body.length);
    } else if (asked.length == 0 && fits(verify, cost.bytes())) {
      System.out.println("fits: " + name);
    }
  }

  private static boolean isMismatch(PermitVerifier verifier, Request request) {
    return verifier.verify(request) instanceof Refused refused
        && refused.reason() == Reason.ACTION_MISMATCH;
  }

  /** The service keeps the parsed body until the decision is made. */
  private static boolean decides(Decider decider, byte[] body) {
    Map<String, Object> params = StrictJson.object(body.clone(), JsonLimits.DEFAULT);
    try {
      ActionRequest request = ActionRequest.builder("ask").params(params).build();
      return decider.decide(Caller.named("a"), request).kind() == Decision.Kind.PROPOSED;
    } finally {
      Reference.reachabilityFence(params);
    }
  }

  private static long least(BooleanSupplier work, long estimate) {
    long enough = 2 * estimate;
    for (long step = estimate; step > estimate / 20; step /= 2) {
      enough -= fits(work, enough - step) ? step : 0;
    }
    return enough;
  }

  private static boolean fits(BooleanSupplier work, long free) {
    Runtime heap = Runtime.getRuntime();
    System.gc();
    long surplus = heap.maxMemory() - (heap.totalMemory() - heap.freeMemory()) - free;
    List<byte[]> ballast = new ArrayList<>();
    for (long taken = 0; taken < surplus; taken += BALLAST) {
      ballast.add(new byte[BALLAST - 16]);
    }
    try {
      return work.getAsBoolean();
    } catch (OutOfMemoryError | RuntimeException e) {
      return false;
    } finally {
      Reference.reachabilityFence(ballast);
      ballast.clear();
    }
  }
}
