package dev.boundpermit.agent;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.agent.internal.decider.DeciderConnection;
import dev.boundpermit.agent.internal.decider.HttpClients;
import dev.boundpermit.agent.internal.decider.RetryingDecider;
import dev.boundpermit.agent.internal.journal.CallTable;
import dev.boundpermit.agent.internal.journal.Ending;
import dev.boundpermit.agent.internal.journal.Journal;
import dev.boundpermit.agent.internal.journal.JournalException;
import dev.boundpermit.agent.internal.journal.MemoryCallTable;
import dev.boundpermit.agent.internal.journal.SqliteCallTable;
import dev.boundpermit.agent.internal.routine.Listener;
import dev.boundpermit.agent.internal.routine.Recipients;
import dev.boundpermit.agent.internal.routine.Routine;
import dev.boundpermit.agent.internal.routine.Settler;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes each of an agent's actions through one routine: it asks the decider, waits for a person if
 * it must, acts at most once, and reports what happened. Thread-safe.
 *
 * <p>A call is a <i>repeat</i> of an earlier one if both have the same idempotency key. A call with
 * no key repeats an equal action that is waiting, running or in doubt, or whose outcome was not
 * delivered. A repeat goes on with the earlier call, or gets its outcome, and never acts a second
 * time. The <i>journal</i> is the record of calls that makes this possible.
 */
public final class Agent implements AutoCloseable {
  private final DeciderClient client;
  private final Journal journal;
  private final Recipients recipients;
  private final Routine routine;
  private final Settler settler;

  private Agent(Builder settings, DeciderConnection decider, CallTable table) {
    client = new DeciderClient(decider);
    recipients =
        new Recipients(
            settings.key, settings.apis, settings.client, settings.apiTimeout, settings.clock);
    journal = new Journal(table, settings.scope, settings.clock);
    routine =
        new Routine(
            journal,
            new RetryingDecider(decider, settings.deciderTimeout),
            recipients,
            settings.approvalWait,
            settings.apiTimeout);
    settler = new Settler(journal, routine);
  }

  /** Starts an agent. It needs a decider, and a choice of where its journal is kept. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Asks the decider for the policies under which this agent may ask.
   *
   * @throws AgentException if the decider gives no answer
   */
  public AgentPolicies policies() throws InterruptedException {
    return client.policies();
  }

  /**
   * Runs a tool on this thread, if the decider permits the call. An interrupt ends any wait, and is
   * still set when this returns.
   */
  public Outcome run(ToolCall call, Tool tool) {
    return new Outcome(routine.run(call.request, runner(tool), Listener.IN_PROCESS));
  }

  /** Does the same for a requester to whom the outcome may fail to be delivered. */
  @CanIgnoreReturnValue
  public Outcome run(ToolCall call, Tool tool, Requester requester) {
    return new Outcome(routine.run(call.request, runner(tool), listener(requester)));
  }

  /**
   * Sends a request with a permit, if the decider permits the call. An interrupt ends any wait, and
   * is still set when this returns.
   *
   * @throws IllegalArgumentException if the request's URL is not under that of a recipient
   */
  public Outcome send(ApiCall call) {
    return new Outcome(routine.run(call.to(recipients), null, Listener.IN_PROCESS));
  }

  /** Does the same for a requester to whom the outcome may fail to be delivered. */
  @CanIgnoreReturnValue
  public Outcome send(ApiCall call, Requester requester) {
    return new Outcome(routine.run(call.to(recipients), null, listener(requester)));
  }

  /**
   * Records the answer that a tool gave after its outcome was reported as unknown. The next repeat
   * of the call gets that answer.
   *
   * @return false if no such call is in doubt
   * @throws AgentException if the journal cannot be written
   */
  @CanIgnoreReturnValue
  public boolean resolve(String callId, ToolResult late) throws InterruptedException {
    try {
      return routine.resolve(callId, late.ending);
    } catch (JournalException e) {
      throw new AgentException(e);
    }
  }

  /**
   * Says that an outcome which was sent within the last minute did not reach its requester after
   * all. The next equal call with no key gets it, and does not run.
   *
   * @throws AgentException if the journal cannot be written
   */
  public void notDelivered(String callId) {
    try {
      journal.keepForRepeat(callId);
    } catch (JournalException e) {
      throw new AgentException(e);
    }
  }

  /**
   * Stops the work in the background, and closes the journal. A call that is still running is
   * settled by the next agent that opens the journal, as after a crash.
   */
  @Override
  public void close() {
    settler.close();
    journal.close();
  }

  private static Callable<Ending> runner(Tool tool) {
    requireNonNull(tool, "tool");
    return () -> tool.call().ending;
  }

  private static Listener listener(Requester requester) {
    return new Listener(requester::isWaiting, result -> requester.deliver(new Outcome(result)));
  }

  /** Collects an agent's settings. Not thread-safe. */
  public static final class Builder {
    private static final Duration LONGEST = Duration.ofDays(1);

    private final List<Recipients.Api> apis = new ArrayList<>();
    private @Nullable DeciderClient decider;
    private @Nullable Supplier<CallTable> table;
    private @Nullable Signer key;
    private @Nullable HttpClient client;
    private String scope = "";
    private Duration approvalWait = Duration.ofSeconds(50);
    private Duration deciderTimeout = Duration.ofSeconds(10);
    private Duration apiTimeout = Duration.ofSeconds(30);
    private Clock clock = Clock.systemUTC();

    private Builder() {}

    /** Sets the decider to ask. */
    @CanIgnoreReturnValue
    public Builder decider(DeciderClient decider) {
      this.decider = requireNonNull(decider, "decider");
      return this;
    }

    /**
     * Keeps the journal in a SQLite file, which needs {@code org.xerial:sqlite-jdbc}. The processes
     * of one machine may share the file.
     */
    @CanIgnoreReturnValue
    public Builder journal(Path file) {
      requireNonNull(file, "file");
      table = () -> new SqliteCallTable(file);
      return this;
    }

    /**
     * Keeps the journal in memory. After a restart, a retry of a call that was in doubt is then a
     * new action unless it has an idempotency key, so use this only where acting twice does no
     * harm.
     */
    @CanIgnoreReturnValue
    public Builder journalInMemory() {
      table = MemoryCallTable::new;
      return this;
    }

    /**
     * Sets this agent's part of a shared journal. Agents with the same scope take each other's
     * calls for their own, so they must be the same caller and have the same recipients. The
     * decider tells idempotency keys apart by their scope too, so do not change it.
     */
    @CanIgnoreReturnValue
    public Builder scope(String scope) {
      this.scope = requireNonNull(scope, "scope");
      return this;
    }

    /** Sets the agent's private key, to which permits are bound. Only API calls need it. */
    @CanIgnoreReturnValue
    public Builder key(Signer key) {
      this.key = requireNonNull(key, "key");
      return this;
    }

    /** Adds an API to which the agent may send calls. */
    @CanIgnoreReturnValue
    public Builder recipient(Recipient recipient) {
      apis.add(recipient.api);
      return this;
    }

    /** Sets the HTTP client for the APIs, which must not follow redirects. */
    @CanIgnoreReturnValue
    public Builder httpClient(HttpClient client) {
      this.client = HttpClients.checked(client);
      return this;
    }

    /** Sets how long a call waits for a person, from zero to a day. Default: 50 s. */
    @CanIgnoreReturnValue
    public Builder approvalWait(Duration wait) {
      approvalWait = within("the wait for an approval", wait, Duration.ZERO);
      return this;
    }

    /** Sets how long a call to the decider is retried. Default: 10 s. */
    @CanIgnoreReturnValue
    public Builder deciderTimeout(Duration timeout) {
      deciderTimeout = within("the decider's timeout", timeout, Duration.ofMillis(1));
      return this;
    }

    /**
     * Sets how long a request to an API is waited for and retried, before its permit is closed.
     * Default: 30 s.
     */
    @CanIgnoreReturnValue
    public Builder apiTimeout(Duration timeout) {
      apiTimeout = within("the API's timeout", timeout, Duration.ofMillis(1));
      return this;
    }

    /** Sets the clock for signatures and for the journal. */
    @CanIgnoreReturnValue
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /**
     * Opens the journal, and starts to settle in the background what an earlier process left in it.
     *
     * @throws IllegalStateException if a setting that it needs is missing
     * @throws AgentException if the journal cannot be opened
     */
    public Agent build() {
      if (decider == null) {
        throw new IllegalStateException("an agent needs a decider");
      } else if (table == null) {
        throw new IllegalStateException("an agent needs journal(file), or journalInMemory()");
      } else if (key == null && !apis.isEmpty()) {
        throw new IllegalStateException("an agent that has recipients needs its key");
      } else if (apis.stream().map(Recipients.Api::audience).distinct().count() < apis.size()) {
        throw new IllegalStateException("two recipients have the same audience");
      }
      try {
        return new Agent(this, decider.connection, table.get());
      } catch (JournalException e) {
        throw new AgentException(e);
      }
    }

    private static Duration within(String name, Duration value, Duration least) {
      if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
        throw new FormatException(name + " must be from " + least.toMillis() + " ms to a day");
      }
      return value;
    }
  }
}
