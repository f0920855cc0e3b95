package dev.boundpermit.agent.internal.tools;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.AgentException;
import dev.boundpermit.agent.AgentPolicies;
import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.Tool;
import dev.boundpermit.agent.ToolCall;
import dev.boundpermit.agent.internal.journal.Ending;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.TwinNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts a framework's tools under an agent's policies. Thread-safe. */
public final class ToolGate {
  /** The parameter that names the person for whom a call is made. */
  static final String ON_BEHALF_OF = "on_behalf_of";

  private static final System.Logger LOG = System.getLogger("dev.boundpermit");
  private static final int MOST_WARNINGS = 1000;

  private final Agent agent;
  private final String prefix;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private volatile @Nullable AgentPolicies lastRead;

  /** Gives each tool the action type that onedoor's middleware gives it. */
  public ToolGate(Agent agent) {
    this(requireNonNull(agent, "agent"), "tool.");
  }

  private ToolGate(Agent agent, String prefix) {
    this.agent = agent;
    this.prefix = prefix;
  }

  public ToolGate withPrefix(String other) {
    return new ToolGate(agent, requireNonNull(other, "prefix"));
  }

  /**
   * A call that is ready to be decided.
   *
   * @param arguments the text to give the tool
   */
  public record Call(ToolCall.Builder action, String type, String arguments) {}

  /**
   * Returns the tools that could run. A changed definition is kept from the model too, since the
   * model would read it as instructions.
   *
   * @throws AgentException if the decider gives no answer, and never has
   */
  public <T> List<T> offered(List<T> tools, Function<T, ToolDescription> describe) {
    AgentPolicies policies = policiesToOfferBy();
    List<T> offered = new ArrayList<>();
    for (T tool : tools) {
      try {
        requireOffered(describe.apply(tool), policies);
        offered.add(tool);
      } catch (FormatException e) {
        String warning = "a tool is not offered to the model: " + e.getMessage();
        if (warned.size() < MOST_WARNINGS && warned.add(warning)) {
          LOG.log(System.Logger.Level.WARNING, warning);
        }
      }
    }
    return offered;
  }

  private void requireOffered(ToolDescription tool, AgentPolicies policies) {
    String type = Text.quote(prefix + tool.name());
    String definition = CanonicalJson.write(tool.definition());
    AgentPolicies.Policy policy = policies.find(prefix + tool.name()).orElse(null);
    if (policy == null) {
      throw new FormatException("no policy lets this agent ask for " + type);
    } else if (policy.tier() == 0) {
      throw new FormatException(
          type + " is at tier 0, which checks nothing and so runs nothing; use tier 1");
    } else if (policy.presentBound().isPresent()) {
      throw new FormatException(type + " has present_bound, so only that API may carry it out");
    } else if (!policy.toolDefinition().orElse(definition).equals(definition)) {
      throw new FormatException(
          type
              + " differs from the definition that its policy pins. Review it, and pin it anew. It is now "
              + Text.printable(definition));
    }
  }

  /**
   * A short outage need not fail the conversation, because the decider decides each call anyway.
   */
  private AgentPolicies policiesToOfferBy() {
    try {
      AgentPolicies read = agent.policies();
      lastRead = read;
      return read;
    } catch (AgentException e) {
      return Optional.ofNullable(lastRead).orElseThrow(() -> e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while the policies were read", e);
    }
  }

  /**
   * Reads a model's arguments.
   *
   * @param person for whom the call is made, if the application says so
   * @throws IllegalArgumentException with a message for the model, if the arguments are not valid
   */
  public Call prepare(ToolDescription tool, @Nullable String arguments, @Nullable String person) {
    String json = arguments == null || arguments.isBlank() ? "{}" : arguments;
    try {
      Map<String, @Nullable Object> params =
          new LinkedHashMap<>(StrictJson.object(json, JsonLimits.DEFAULT));
      ArgumentCheck.require(params, tool.inputSchema());
      if (person != null) {
        if (params.keySet().stream().anyMatch(name -> TwinNames.alike(name, ON_BEHALF_OF))) {
          throw new FormatException(ON_BEHALF_OF + " is set by the application");
        }
        params.put(ON_BEHALF_OF, person);
      }
      String type = prefix + tool.name();
      return new Call(
          ToolCall.builder(type).params(params).definition(CanonicalJson.write(tool.definition())),
          type,
          json);
    } catch (FormatException e) {
      throw new IllegalArgumentException(
          "The arguments are not valid: "
              + e.getMessage()
              + ". Nothing was done. Correct them, and call the tool again.",
          e);
    }
  }

  /**
   * Runs the routine. The tool keeps its answer to itself, and gives the journal none: a repeat may
   * come from another person's conversation, and must not get it.
   */
  public Outcome run(Call call, Tool tool) {
    return agent.run(call.action().readOnly(isReadOnly(call.type())).build(), tool);
  }

  /**
   * Tells whether the tool timed out or lost its connection, which the model is told in our words.
   */
  public static boolean gotNoAnswer(Outcome outcome) {
    return outcome.kind() == Outcome.Kind.UNKNOWN || outcome.reason().equals(Ending.READ_FAILED);
  }

  /** This is read for each call, and in any doubt is false, since it lets an action run twice. */
  private boolean isReadOnly(String type) {
    try {
      return agent.policies().find(type).filter(AgentPolicies.Policy::isReadOnly).isPresent();
    } catch (AgentException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Returns a policy file for these tools. */
  public String draft(List<ToolDescription> tools, boolean namesPerson) {
    return DraftPolicies.of(prefix, tools, namesPerson);
  }
}
