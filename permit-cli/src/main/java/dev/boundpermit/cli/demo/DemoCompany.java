package dev.boundpermit.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A decider with principals, two versions of its rules, a month of history, and agents at work. */
public final class DemoCompany implements AutoCloseable {
  private static final String ISSUER = "https://issuer.example";
  private static final int DAYS = 30;
  private static final int MOST_WAITING = 6;
  private static final Duration BETWEEN_ACTIONS = Duration.ofSeconds(8);

  /** Someone whom a visitor can sign in as. */
  public record Person(String name, Role role, String key) {}

  private final SigningKey key = SigningKey.generate();
  private final AtomicReference<@Nullable Instant> past =
      new AtomicReference<>(Instant.now().minus(Duration.ofDays(DAYS + 1)));
  private final List<Person> people = new ArrayList<>();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("demo"));
  private final String policies;
  private final DemoBank bank;
  private final Decider decider;
  private final DemoAgents agents;

  public DemoCompany(Path database) throws IOException {
    InstantSource time = () -> Objects.requireNonNullElseGet(past.get(), Instant::now);
    Clock clock = time.withZone(ZoneOffset.UTC);
    bank = new DemoBank(ISSUER, key.verificationKey(), clock);
    try (InputStream in = requireNonNull(DemoCompany.class.getResourceAsStream("policies.yaml"))) {
      policies =
          new String(in.readAllBytes(), UTF_8)
              .replace("RECIPIENT_KEY", bank.key.verificationKey().toJwk());
    }
    decider =
        Decider.builder()
            .createIfMissing()
            .issuer(ISSUER)
            .key(key)
            .clock(clock)
            .rateLimit(Long.MAX_VALUE)
            .sqlite(database);
    agents = new DemoAgents(decider, bank);
    Actor admin = add("finance-lead", Role.ADMIN, "finance");
    Actor approver = add("controller", Role.APPROVE, "finance");
    add("auditor", Role.AUDIT);
    add(DemoAgents.PAYER, Role.DECIDE, "payables");
    DemoAgents.REFUNDERS.forEach(name -> add(name, Role.DECIDE, "support"));
    decider.versions().ratify(PolicySet.parse(policies.replace("USD: 2500", "USD: 700")), admin);
    Instant today = Instant.now().truncatedTo(ChronoUnit.DAYS);
    for (int ago = DAYS - 1; ago >= 0; ago--) {
      workADay(today.minus(Duration.ofDays(ago)), approver);
      if (ago == 12) {
        decider.versions().ratify(PolicySet.parse(policies), admin);
      }
    }
    past.set(null);
    agents.propose(approver);
    agents.hold();
    decider.anchors().sign("issuer.example/demo");
  }

  @CanIgnoreReturnValue
  private Actor add(String name, Role role, String... groups) {
    String bearer =
        decider
            .principals()
            .add(name, Principal.Settings.of(role).inGroups(List.of(groups)), Actor.named("demo"));
    if (role != Role.DECIDE) {
      people.add(new Person(name, role, bearer));
    }
    return decider.principals().authenticate(bearer).orElseThrow().actor();
  }

  private void workADay(Instant start, Actor approver) {
    LocalDate day = LocalDate.ofInstant(start, ZoneOffset.UTC);
    int actions = (day.getDayOfWeek().getValue() > 5 ? 9 : 26) + day.getDayOfMonth() * 7 % 11;
    Duration length =
        Collections.min(List.of(Duration.ofDays(1), Duration.between(start, Instant.now())));
    for (int i = 0; i < actions; i++) {
      Instant now = start.plus(length.multipliedBy(i).dividedBy(actions));
      past.set(now);
      agents.act(true);
      past.set(now.plus(length.dividedBy(8L * actions)));
      for (long id : agents.waiting()) {
        if (id % 5 == 0) {
          decider.approvals().deny(id, approver, "There is no record of this.");
        } else {
          decider.approvals().grant(id, approver, "Checked against our records.");
        }
      }
      agents.resume();
    }
  }

  public Decider decider() {
    return decider;
  }

  /** Returns the file of the rules in force, with its comments. */
  public String policies() {
    return policies;
  }

  public SigningKey key() {
    return key;
  }

  public List<Person> people() {
    return List.copyOf(people);
  }

  /** Lets the agents go on working, and use what a visitor grants. */
  public void start(Consumer<String> warnings) {
    decider.anchors().start(warnings);
    repeat(Duration.ofSeconds(1), agents::resume, warnings);
    repeat(BETWEEN_ACTIONS, () -> agents.act(agents.waiting().size() < MOST_WAITING), warnings);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  private void repeat(Duration pause, Runnable work, Consumer<String> warnings) {
    timer.scheduleWithFixedDelay(
        () -> {
          try {
            work.run();
          } catch (RuntimeException e) {
            if (!timer.isShutdown()) {
              warnings.accept("an agent of the demo failed: " + e.getMessage());
            }
          }
        },
        pause.toMillis(),
        pause.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    timer.shutdown();
    decider.close();
    bank.close();
  }
}
