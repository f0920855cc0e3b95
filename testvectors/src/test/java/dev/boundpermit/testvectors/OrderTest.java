package dev.boundpermit.testvectors;

import static dev.boundpermit.testvectors.Json.array;
import static dev.boundpermit.testvectors.Setup.MANDATE;
import static dev.boundpermit.testvectors.Setup.TRANSFER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Action;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.MandateRuling;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.StatusCheck;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class OrderTest {
  /** Each hook, with the first fault that is found no sooner than by calling it. */
  private static final Map<Fault, String> HOOKS =
      new TreeMap<>(
          Map.of(
              Fault.DIRECTORY_DOWN,
              "keys",
              Fault.RULE_DOWN,
              "rule",
              Fault.STATUS_DOWN,
              "status",
              Fault.MANDATE_DOWN,
              "mandate",
              Fault.POLICY_DOWN,
              "policy",
              Fault.STORE_DOWN,
              "store"));

  /**
   * Each fault is the earliest equally often; left to chance, the first steps would hide the rest.
   */
  @Provide
  Arbitrary<EnumSet<Fault>> faults() {
    return Combinators.combine(Arbitraries.of(Fault.class), Arbitraries.of(Fault.class).set())
        .as(
            (first, others) -> {
              EnumSet<Fault> faults = EnumSet.of(first);
              others.stream().filter(other -> other.compareTo(first) > 0).forEach(faults::add);
              return faults;
            });
  }

  @Provide
  Arbitrary<List<EnumSet<Fault>>> runs() {
    return faults().list().ofMinSize(1).ofMaxSize(10);
  }

  @Property(seed = "13", tries = 600)
  void theEarliestFaultDecidesAndNoLaterHookIsCalled(@ForAll("faults") EnumSet<Fault> faults) {
    Fault earliest = Collections.min(faults);
    List<String> called = new ArrayList<>();
    assertThat(Recipient.brief(verify(faults, MemoryConsumeStore.create(), called)))
        .isEqualTo(earliest.verdict);
    assertThat(called)
        .isEqualTo(
            HOOKS.keySet().stream()
                .filter(first -> first.compareTo(earliest) <= 0)
                .map(HOOKS::get)
                .toList());
  }

  @Property(seed = "13", tries = 80)
  void failuresLeaveTheStoreUntouchedAndThePermitGood(@ForAll("runs") List<EnumSet<Fault>> run) {
    // With room for one record, any write under any id would keep the valid request out.
    ConsumeStore store = MemoryConsumeStore.withCapacity(1);
    for (EnumSet<Fault> faults : run) {
      assertThat(verify(faults, store, new ArrayList<>()))
          .isInstanceOfAny(Refused.class, CouldNotCheck.class);
    }
    assertThat(verify(EnumSet.noneOf(Fault.class), store, new ArrayList<>()))
        .isInstanceOf(Verified.class);
  }

  private static Verdict verify(EnumSet<Fault> faults, ConsumeStore store, List<String> called) {
    Draft draft =
        DecisionVectors.statusChecked(new Draft("order"))
            .mandate()
            .trust("presenter_keys", array());
    faults.forEach(fault -> fault.change.accept(draft));
    Predicate<String> agrees =
        hook -> {
          called.add(hook);
          if ("throws".equals(draft.world.get(hook))) {
            throw new IllegalStateException(hook + " is down");
          }
          return !draft.world.containsKey(hook);
        };
    return Recipient.verify(
        draft,
        verifier ->
            verifier
                .presenterKeys(
                    lookup ->
                        Optional.of(Json.write(Party.AGENT.jwk()))
                            .filter(key -> agrees.test("keys")))
                .actionRule(
                    TRANSFER,
                    source ->
                        Optional.of(Action.parse(new String(source.body(), UTF_8)))
                            .filter(action -> agrees.test("rule")))
                .statusCheck(
                    call ->
                        agrees.test("status")
                            ? StatusCheck.Status.CURRENT
                            : StatusCheck.Status.STALE_POLICY)
                .mandateEvaluator(
                    call ->
                        Optional.of(
                            agrees.test("mandate")
                                ? MandateRuling.permit(MANDATE)
                                : MandateRuling.deny(MANDATE)))
                .localPolicy(call -> agrees.test("policy"))
                .store(
                    new WatchedStore(
                        store, reservation -> assertThat(agrees.test("store")).isTrue())));
  }
}
