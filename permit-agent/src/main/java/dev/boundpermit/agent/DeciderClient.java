package dev.boundpermit.agent;

import dev.boundpermit.agent.internal.decider.DeciderConnection;
import dev.boundpermit.agent.internal.decider.DeciderFault;
import dev.boundpermit.agent.internal.decider.HttpClients;
import dev.boundpermit.agent.internal.decider.HttpConnection;
import java.net.URI;
import java.net.http.HttpClient;

/**
 * How an agent reaches its decider, and as which caller. Thread-safe. For a decider in the same
 * process, see {@link InProcessDecider}.
 */
public final class DeciderClient {
  final DeciderConnection connection;

  DeciderClient(DeciderConnection connection) {
    this.connection = connection;
  }

  /**
   * Returns a client of the decider's service.
   *
   * @param url the service's address, which must be https, or http on loopback
   * @param bearerKey the agent's key for the service
   * @throws IllegalArgumentException if the URL or the key is invalid
   */
  public static DeciderClient http(URI url, String bearerKey) {
    return http(url, bearerKey, HttpClients.direct());
  }

  /** Does the same through your own HTTP client, which must not follow redirects. */
  public static DeciderClient http(URI url, String bearerKey, HttpClient client) {
    return new DeciderClient(new HttpConnection(url, bearerKey, HttpClients.checked(client)));
  }

  /**
   * Asks the decider for the policies under which this caller may ask.
   *
   * @throws AgentException if the decider gives no answer
   */
  public AgentPolicies policies() throws InterruptedException {
    try {
      return new AgentPolicies(connection.policies());
    } catch (DeciderFault e) {
      throw new AgentException(e);
    }
  }
}
