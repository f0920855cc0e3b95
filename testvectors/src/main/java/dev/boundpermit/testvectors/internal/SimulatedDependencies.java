package dev.boundpermit.testvectors.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.Fetch;
import dev.boundpermit.verifier.MandateRuling;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.StoredReservation;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** What the recipient's dependencies do during one exchange. */
record SimulatedDependencies(
    List<Consumer<PermitVerifier.Builder>> hooks,
    boolean storeDown,
    boolean purge,
    long policySeconds,
    Instant wholeSince) {
  /** No result shows a token, so any key serves. */
  private static final SigningKey CONFIRMATION_KEY = SigningKey.generate();

  static SimulatedDependencies read(CaseObject json) {
    List<Consumer<PermitVerifier.Builder>> hooks = new ArrayList<>();
    Map<String, String> served = new HashMap<>();
    hooks.add(verifier -> verifier.fetcher(fetch -> answer(served, fetch)));
    for (String name : json.values().keySet()) {
      switch (name) {
        case "store", "store_whole_since", "local_policy_seconds" -> {}
        case "status_lists" -> serve(json.object(name), CaseObject::string, served);
        case "key_sets" ->
            serve(
                json.object(name),
                (sets, url) -> JsonWriter.compact(sets.object(url).values()),
                served);
        case "local_policy" -> hooks.add(policy(json.choice(name, "allow", "deny", "error")));
        case "mandate" -> hooks.add(mandate(json.object(name)));
        case "presenter_directory" -> hooks.add(directory(json.object(name)));
        default -> throw json.fault(name, "unknown; a case cannot be judged without it");
      }
    }
    String store = json.choice("store", "up", "down", "purged");
    return new SimulatedDependencies(
        hooks,
        store.equals("down"),
        store.equals("purged"),
        json.has("local_policy_seconds") ? json.integer("local_policy_seconds") : 0,
        json.has("store_whole_since")
            ? Instant.ofEpochSecond(json.integer("store_whole_since"))
            : Instant.MIN);
  }

  PermitVerifier around(PermitVerifier.Builder verifier, ConsumeStore store, Instant now) {
    if (purge) {
      store.purge(now);
    }
    AtomicReference<Instant> time = new AtomicReference<>(now);
    InstantSource clock = () -> requireNonNull(time.get());
    verifier.clock(clock.withZone(ZoneOffset.UTC));
    if (policySeconds != 0) {
      verifier.localPolicy(
          call -> {
            time.set(now.plusSeconds(policySeconds));
            return true;
          });
    }
    hooks.forEach(hook -> hook.accept(verifier));
    return verifier
        .store(storeDown ? new DownStore() : new AgedStore(store, wholeSince))
        .confirmationKey(CONFIRMATION_KEY)
        .build();
  }

  private static Consumer<PermitVerifier.Builder> policy(String answer) {
    return verifier -> verifier.localPolicy(call -> unlessError(answer).equals("allow"));
  }

  private static Consumer<PermitVerifier.Builder> mandate(CaseObject json) {
    String verdict = json.choice("verdict", "permit", "deny", "pending", "error");
    if (verdict.isEmpty()) {
      throw json.fault("verdict", "missing");
    }
    String digest = verdict.equals("error") ? "" : json.string("digest");
    return verifier ->
        verifier.mandateEvaluator(
            call ->
                Optional.of(
                    switch (unlessError(verdict)) {
                      case "permit" -> MandateRuling.permit(digest);
                      case "deny" -> MandateRuling.deny(digest);
                      default -> MandateRuling.pending(digest);
                    }));
  }

  private static void serve(
      CaseObject byUrl, BiFunction<CaseObject, String, String> body, Map<String, String> served) {
    byUrl.values().keySet().forEach(url -> served.put(url, body.apply(byUrl, url)));
  }

  private static byte[] answer(Map<String, String> served, Fetch fetch) throws IOException {
    String body = served.get(fetch.url().toString());
    if (body == null) {
      throw new IOException("the case says that it is unreachable");
    }
    return body.getBytes(UTF_8);
  }

  private static Consumer<PermitVerifier.Builder> directory(CaseObject keys) {
    return verifier ->
        verifier.presenterKeys(
            lookup ->
                Optional.ofNullable(keys.values().get(lookup.thumbprint()))
                    .map(JsonWriter::compact));
  }

  private static String unlessError(String answer) {
    if (answer.equals("error")) {
      throw new IllegalStateException("the case says that this hook fails");
    }
    return answer;
  }

  private static final class DownStore implements ConsumeStore {
    @Override
    public ReserveResult reserve(Reservation reservation) {
      throw down();
    }

    @Override
    public boolean complete(String key, Completion completion) {
      throw down();
    }

    @Override
    public boolean resolve(String key, Completion completion, Instant now) {
      throw down();
    }

    @Override
    public Optional<StoredReservation> find(String key) {
      throw down();
    }

    @Override
    public List<StoredReservation> unsettled(String afterKey, int most) {
      throw down();
    }

    @Override
    public long purge(Instant now) {
      throw down();
    }

    private static ConsumeStoreException down() {
      return new ConsumeStoreException("the case says that the store is down");
    }
  }
}
