package dev.boundpermit.decider.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rolling window with so many entries that it has subtotals. */
class RollingCounterTest {
  private static final String NAME = "limit:1:[\"USD\"]";
  private static final Duration SPAN = Duration.ofMinutes(10);
  private static final Instant START = Instant.parse("2027-03-10T12:00:00Z");

  private final CountedReads spending = new CountedReads();
  private final RollingCounter counter = new RollingCounter(spending, NAME, SPAN);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itCountsWhatAPlainListCounts(boolean isMoney) throws SQLException {
    Random random = new Random(7);
    List<ReservedAmount> held = new ArrayList<>();
    Instant now = START;
    for (int step = 1; step <= 8000; step++) {
      now = now.plusMillis(step % 2500 == 0 ? 500_000 : random.nextInt(600));
      // Another node's clock may be a little behind.
      Instant at = now.minusMillis(random.nextInt(10) == 0 ? random.nextInt(4000) : 0);
      held.add(reserve(at, isMoney ? 1 + random.nextInt(99) : 1, isMoney));
      if (isMoney && random.nextInt(5) == 0) {
        spending.release(List.of(held.remove(random.nextInt(held.size()))));
      }
      if (step % 50 == 0) {
        Instant later = now.plusMillis(random.nextInt(620_000));
        String start = RollingCounter.period(later.minus(SPAN));
        assertThat(counter.consumed(later, Instant.MIN))
            .isEqualByComparingTo(
                held.stream()
                    .filter(one -> one.period().compareTo(start) > 0)
                    .map(ReservedAmount::amount)
                    .reduce(BigDecimal.ZERO, BigDecimal::add));
        spending.stored.purge(now.minusSeconds(5));
      }
    }
  }

  @Test
  void itReadsFewOfTheEntriesThatHaveLeftTheWindow() throws SQLException {
    for (int i = 1; i <= 20_000; i++) {
      reserve(START.plusMillis(20L * i), 1, true);
    }
    spending.rows = 0;
    assertThat(counter.consumed(START.plus(SPAN).plusMillis(20L * 19_999), Instant.MIN)).isOne();
    assertThat(spending.rows).isLessThan(1000);
  }

  @CanIgnoreReturnValue
  private ReservedAmount reserve(Instant at, int amount, boolean isMoney) throws SQLException {
    ReservedAmount reserved =
        new ReservedAmount(
            NAME,
            RollingCounter.period(at),
            BigDecimal.valueOf(amount),
            isMoney,
            new ReservedAmount.Rolling(at, SPAN));
    spending.reserve(List.of(reserved));
    return reserved;
  }

  private static final class CountedReads implements Spending {
    final InMemorySpending stored = new InMemorySpending();
    int rows;

    @Override
    public Optional<Counter> find(String name, String period) {
      return stored.find(name, period);
    }

    @Override
    public void put(Counter counter) {
      stored.put(counter);
    }

    @Override
    public List<Counter> inPeriod(String period) {
      return stored.inPeriod(period);
    }

    @Override
    public List<Counter> between(String name, Instant after, Instant through, int most) {
      List<Counter> found = stored.between(name, after, through, most);
      rows += found.size();
      return found;
    }
  }
}
