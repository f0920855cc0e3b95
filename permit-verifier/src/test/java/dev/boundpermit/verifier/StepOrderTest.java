package dev.boundpermit.verifier;

import static dev.boundpermit.signedrequests.Baseline.MANDATE;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Action;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.testing.InterceptedStore;
import dev.boundpermit.verifier.testing.TestVerifiers;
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

class StepOrderTest {
  /** Each hook, with the first fault that is found no sooner than by calling it. */
  private static final Map<InjectedFault, String> HOOKS =
      new TreeMap<>(
          Map.of(
              InjectedFault.DIRECTORY_DOWN,
              "keys",
              InjectedFault.RULE_DOWN,
              "rule",
              InjectedFault.STATUS_DOWN,
              "status",
              InjectedFault.MANDATE_DOWN,
              "mandate",
              InjectedFault.POLICY_DOWN,
              "policy",
              InjectedFault.STORE_DOWN,
              "store"));

  /**
   * Each fault is the earliest equally often; left to chance, the first steps would hide the rest.
   */
  @Provide
  Arbitrary<EnumSet<InjectedFault>> faults() {
    return Combinators.combine(
            Arbitraries.of(InjectedFault.class), Arbitraries.of(InjectedFault.class).set())
        .as(
            (first, others) -> {
              EnumSet<InjectedFault> faults = EnumSet.of(first);
              others.stream().filter(other -> other.compareTo(first) > 0).forEach(faults::add);
              return faults;
            });
  }

  @Provide
  Arbitrary<List<EnumSet<InjectedFault>>> runs() {
    return faults().list().ofMinSize(1).ofMaxSize(10);
  }

  @Property(seed = "13", tries = 600)
  void theEarliestFaultDecidesAndNoLaterHookIsCalled(
      @ForAll("faults") EnumSet<InjectedFault> faults) {
    InjectedFault earliest = Collections.min(faults);
    List<String> called = new ArrayList<>();
    assertThat(TestVerifiers.brief(verify(faults, MemoryConsumeStore.create(), called)))
        .isEqualTo(earliest.verdict);
    assertThat(called)
        .isEqualTo(
            HOOKS.keySet().stream()
                .filter(first -> first.compareTo(earliest) <= 0)
                .map(HOOKS::get)
                .toList());
  }

  @Property(seed = "13", tries = 80)
  void failuresLeaveTheStoreUntouchedAndThePermitGood(
      @ForAll("runs") List<EnumSet<InjectedFault>> run) {
    // With room for one record, any write under any id would keep the valid request out.
    ConsumeStore store = MemoryConsumeStore.withCapacity(1);
    for (EnumSet<InjectedFault> faults : run) {
      assertThat(verify(faults, store, new ArrayList<>()))
          .isInstanceOfAny(Refused.class, CouldNotCheck.class);
    }
    assertThat(verify(EnumSet.noneOf(InjectedFault.class), store, new ArrayList<>()))
        .isInstanceOf(Verified.class);
  }

  private static Verdict verify(
      EnumSet<InjectedFault> faults, ConsumeStore store, List<String> called) {
    RequestDraft draft =
        new RequestDraft("order").statusChecked().mandate().trust("presenter_keys", array());
    faults.forEach(fault -> fault.change.accept(draft));
    Predicate<String> agrees =
        hook -> {
          called.add(hook);
          if ("throws".equals(draft.world.get(hook))) {
            throw new IllegalStateException(hook + " is down");
          }
          return !draft.world.containsKey(hook);
        };
    return TestVerifiers.verify(
        draft,
        verifier ->
            verifier
                .presenterKeys(
                    lookup ->
                        Optional.of(JsonTrees.write(TestKey.AGENT.jwk()))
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
                    new InterceptedStore(
                        store, reservation -> assertThat(agrees.test("store")).isTrue())));
  }
}
