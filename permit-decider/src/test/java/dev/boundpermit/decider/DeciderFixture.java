package dev.boundpermit.decider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.internal.engine.ActionAssessment;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.LedgerReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A decider with a clock that tests can move, and one valid request. */
public final class DeciderFixture implements AutoCloseable {
  public static final Caller AGENT = Caller.named("agent-7");
  public static final String ISSUER = "https://issuer.example";
  public static final String AUDIENCE = "https://payments.example";
  public static final String POLICIES =
      """
      policies:
        - action_type: pay
          tier: 2
          dry_run: false
          compensating_command: undo
          cost_param: amount
          caps: {daily_rate: 5, eur_day: 100.00, eur_month: 150}
          effects: [money]
          bounds: {required: [amount], numeric: {amount: {min: -5, max: 90}}, strict_params: false}
          # more
        - {action_type: undo, tier: 1, dry_run: false, compensating_command: undo, bounds: {strict_params: false}}
      effects:
        money: {min_tier: 1}
      """;

  public static final String NEEDING_APPROVAL = POLICIES.replace("tier: 2", "tier: 3");
  public static final String STATUS_CHECKED =
      String.join(
          "\n    ",
          "present_bound: " + AUDIENCE,
          "bound_permit_action_type: pay/1",
          "currentness: status-checked");

  public final SigningKey key = SigningKey.generate();
  public final SigningKey presenter = SigningKey.generate();
  public final Path folder;
  public final Decider decider;
  public volatile Instant now = Instant.parse("2027-03-10T12:00:00Z");
  public final Clock clock =
      new Clock() {
        @Override
        public Instant instant() {
          return now;
        }

        @Override
        public ZoneId getZone() {
          return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
          throw new UnsupportedOperationException();
        }
      };

  public DeciderFixture(String policies) {
    try {
      folder = Files.createTempDirectory("decider");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    decider = node().policies(PolicySet.parse(policies)).sqlite(file());
  }

  /** Returns the usual policies, with these lines added to the rule for pay. */
  public static String with(String... settings) {
    return POLICIES.replace("# more", String.join("\n    ", settings));
  }

  public Decider.Builder node() {
    return Decider.builder()
        .issuer(ISSUER)
        .key(key)
        .clock(clock)
        .statusBase(URI.create(ISSUER + "/status/"));
  }

  public DeciderStore store() {
    return storeOf(decider);
  }

  /** Lets a test in another package read and change a decider's tables. */
  public static DeciderStore storeOf(Decider decider) {
    return decider.store;
  }

  public static ActionAssessment assess(PolicySet policies, ActionRequest request) {
    return ActionAssessment.of(policies.rules, request.data);
  }

  public static RequestedAction dataOf(ActionRequest request) {
    return request.data;
  }

  public Path file() {
    return folder.resolve("decider.db");
  }

  public ActionRequest.Builder request(Object amount) {
    return ActionRequest.builder("pay")
        .params(Map.of("amount", amount))
        .audience(AUDIENCE)
        .presenterThumbprint(presenter.verificationKey().thumbprint());
  }

  @CanIgnoreReturnValue
  public Decision pay(Object amount) {
    return decide(request(amount));
  }

  @CanIgnoreReturnValue
  public Decision decide(ActionRequest.Builder request) {
    return decider.decide(AGENT, request.build());
  }

  @CanIgnoreReturnValue
  public Decision report(Decision permitted, Report.Outcome outcome) {
    return decider.report(AGENT, Report.of(permitted.id(), outcome));
  }

  /** Returns the sum of a counter over all its periods, from the database. */
  public BigDecimal spent(String counter) {
    return store()
        .read(
            transaction ->
                transaction
                    .sql()
                    .list(
                        "SELECT total FROM boundpermit_counter WHERE name = ?",
                        row -> new BigDecimal(row.getString(1)),
                        counter))
        .stream()
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  public List<String> kinds() {
    List<String> kinds = new ArrayList<>();
    new LedgerReader(store()).rows(null).forEach(row -> kinds.add(row.string("kind")));
    return kinds;
  }

  /** Checks that every decision and every table agrees with the ledger's rows. */
  public void assertConsistent() {
    assertThat(LedgerVerifier.of(List.of()).verify(decider.ledger()).fault()).isEmpty();
  }

  public static void refuses(DeciderException.Kind kind, String words, Runnable call) {
    assertThatThrownBy(call::run)
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(DeciderException.class, e -> assertThat(e.kind()).isEqualTo(kind));
  }

  @Override
  public void close() throws IOException {
    decider.close();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(folder);
  }
}
