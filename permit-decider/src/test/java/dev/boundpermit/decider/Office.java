package dev.boundpermit.decider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.key.SigningKey;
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
final class Office implements AutoCloseable {
  static final Caller AGENT = Caller.named("agent-7");
  static final String ISSUER = "https://issuer.example";
  static final String AUDIENCE = "https://payments.example";
  static final String POLICIES =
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

  static final String NEEDING_APPROVAL = POLICIES.replace("tier: 2", "tier: 3");
  static final String STATUS_CHECKED =
      String.join(
          "\n    ",
          "present_bound: " + AUDIENCE,
          "bound_permit_action_type: pay/1",
          "currentness: status-checked");

  final SigningKey key = SigningKey.generate();
  final SigningKey presenter = SigningKey.generate();
  final Path folder;
  final Decider decider;
  volatile Instant now = Instant.parse("2027-03-10T12:00:00Z");
  final Clock clock =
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

  Office(String policies) {
    try {
      folder = Files.createTempDirectory("decider");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    decider = node().policies(PolicySet.parse(policies)).sqlite(file());
  }

  /** Returns the usual policies, with these lines added to the rule for pay. */
  static String with(String... settings) {
    return POLICIES.replace("# more", String.join("\n    ", settings));
  }

  Decider.Builder node() {
    return Decider.builder()
        .issuer(ISSUER)
        .key(key)
        .clock(clock)
        .statusBase(URI.create(ISSUER + "/status/"));
  }

  Path file() {
    return folder.resolve("decider.db");
  }

  ActionRequest.Builder request(Object amount) {
    return ActionRequest.builder("pay")
        .params(Map.of("amount", amount))
        .audience(AUDIENCE)
        .presenterThumbprint(presenter.verificationKey().thumbprint());
  }

  @CanIgnoreReturnValue
  Decision pay(Object amount) {
    return decide(request(amount));
  }

  @CanIgnoreReturnValue
  Decision decide(ActionRequest.Builder request) {
    return decider.decide(AGENT, request.build());
  }

  @CanIgnoreReturnValue
  Decision report(Decision permitted, Report.Outcome outcome) {
    return decider.report(AGENT, Report.of(permitted.id(), outcome));
  }

  /** Returns the sum of a counter over all its periods, from the database. */
  BigDecimal spent(String counter) {
    return decider
        .books
        .read(
            book ->
                book.sql.list(
                    "SELECT total FROM boundpermit_counter WHERE name = ?",
                    row -> new BigDecimal(row.getString(1)),
                    counter))
        .stream()
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  List<String> kinds() {
    List<String> kinds = new ArrayList<>();
    decider.ledger().rows().forEach(row -> kinds.add(row.string("kind")));
    return kinds;
  }

  /** Holds every decision and every table to the ledger's rows. */
  void assertConsistent() {
    assertThat(LedgerVerifier.of(List.of()).verify(decider.ledger()).fault()).isEmpty();
  }

  static void refuses(DeciderException.Kind kind, String words, Runnable call) {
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
