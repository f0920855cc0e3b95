package dev.boundpermit.server.mcp;

import dev.boundpermit.agent.DeciderClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * What an operator chooses for a gateway.
 *
 * @param journal the agent's SQLite file
 * @param approvalWait how long a call waits for a person
 * @param timeout how long a call waits for a server that shows no progress, or for a client that
 *     was asked for input
 * @param policyInterval how often the decider is asked whether its policies have changed
 * @param warnings takes each line for the operator
 */
public record GatewaySettings(
    DeciderClient decider,
    Path journal,
    Duration approvalWait,
    Duration timeout,
    Duration policyInterval,
    Consumer<String> warnings) {}
