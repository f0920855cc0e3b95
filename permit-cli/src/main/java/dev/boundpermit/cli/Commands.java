package dev.boundpermit.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The tree of commands. */
final class Commands {
  private Commands() {}

  /** Builds the branch that the first argument names, since picocli is slow to build them all. */
  static CommandLine tree(Object root, Terminal terminal, String first) {
    Map<String, Supplier<Object>> all = new LinkedHashMap<>();
    all.put("demo", () -> new DemoCommand(terminal));
    all.put("init", () -> new InitCommand(terminal));
    all.put("keygen", () -> new KeygenCommand(terminal));
    all.put("pubkey", () -> new PubkeyCommand(terminal));
    all.put("action", () -> new ActionCommand(terminal));
    all.put("mint", () -> new MintCommand(terminal));
    all.put("sign", () -> new SignCommand(terminal));
    all.put("verify", () -> new VerifyCommand(terminal));
    all.put("close", () -> new CloseCommand(terminal));
    all.put("inspect", () -> new InspectCommand(terminal));
    all.put("serve", () -> new ServeCommand(terminal));
    all.put(
        "mcp",
        () ->
            new CommandLine(new McpCommand(terminal))
                .addSubcommand(new McpPoliciesCommand(terminal)));
    all.put("agent", () -> new SidecarCommand(terminal));
    all.put(
        "calls",
        () ->
            group(
                "Shows and settles the calls in an agent's journal.",
                new CallCommands.Listing(terminal),
                new CallCommands.Settle(terminal),
                new CallCommands.Forget(terminal)));
    all.put("revoke", () -> new RevokeCommand(terminal));
    all.put(
        "status",
        () -> group("Publishes which permits are revoked.", new StatusServeCommand(terminal)));
    all.put(
        "confirmation",
        () -> group("Checks what a recipient signed.", new ConfirmationCommand(terminal)));
    all.put(
        "store",
        () ->
            group(
                "Finds and settles the records of a store.",
                new ListCommand(terminal),
                new ShowCommand(terminal),
                new ResolveCommand(terminal),
                new RestoredCommand(terminal),
                new ProtectionCommands.Unprotected(terminal),
                new ProtectionCommands.Protected(terminal)));
    all.put(
        "audit",
        () ->
            group(
                "Checks and counts a signed log, and changes its key.",
                new AuditVerifyCommand(terminal),
                new AuditStatsCommand(terminal),
                new AuditCheckpointCommand(terminal),
                new AuditRotateCommand(terminal)));
    all.put(
        "proof",
        () ->
            group(
                "Checks what a decider has proven about its ledger.",
                new ProofCommands.Verify(terminal),
                new ProofCommands.Key(terminal)));
    all.put("replay", () -> new ReplayCommand(terminal));
    all.put(
        "decision-ref",
        () -> group("Checks references to decisions.", new DecisionRefCommand(terminal)));
    all.put("studio", () -> new StudioCommand(terminal));
    all.put("decider", () -> decider(terminal));
    all.put(
        "conformance",
        () ->
            group(
                "Runs language-neutral test cases.",
                new RunCommand(terminal),
                new AnswerCommand(terminal)));
    if (all.containsKey(first)) {
      all.keySet().retainAll(Set.of(first));
    }
    CommandLine tree = new CommandLine(root);
    all.forEach((name, command) -> tree.addSubcommand(name, command.get()));
    return tree;
  }

  private static CommandLine decider(Terminal terminal) {
    return group(
            "Runs the decision point: policies, budgets, approvals and their ledger.",
            new DeciderServeCommand(terminal),
            new PolicyCommands.Check(terminal),
            new PolicyTestCommand(terminal),
            new ExplainCommand(terminal),
            new PolicyCommands.Diff(terminal),
            new PolicyCommands.Ratify(terminal),
            new ReceiptCommands.Show(terminal),
            new ReceiptCommands.Snapshot(terminal),
            new ReceiptCommands.Verify(terminal),
            new ExportCommand(terminal),
            new AnchorCommand(terminal),
            new ProveCommand(terminal),
            new EvidenceCommands.Gather(terminal),
            new EvidenceCommands.Page(terminal),
            new LedgerCommands.Checkpointing(terminal),
            new LedgerCommands.Verify(terminal),
            new AdminCommands.KillSwitch(terminal),
            new AdminCommands.Restored(terminal),
            new AdminCommands.Release(terminal),
            new AdminCommands.Zone(terminal),
            new BudgetsCommand(terminal),
            new PrincipalCommands.Requests(terminal))
        .addSubcommand(
            "principal",
            group(
                "Manages the agents and people that may call.",
                new PrincipalCommands.Add(terminal),
                new PrincipalCommands.Change(terminal),
                new PrincipalCommands.Rotate(terminal),
                new PrincipalCommands.Remove(terminal),
                new PrincipalCommands.Listing(terminal)))
        .addSubcommand("webhooks", WebhookCommands.group(terminal))
        .addSubcommand(
            "approvals",
            group(
                "Lists and answers proposals.",
                new ApprovalCommands.Pending(terminal),
                new ApprovalCommands.Granting(terminal),
                new ApprovalCommands.Denying(terminal)));
  }

  private static CommandLine group(String description, Object... commands) {
    CommandLine group = new CommandLine(new Group());
    group.getCommandSpec().usageMessage().description(description);
    Stream.of(commands).forEach(group::addSubcommand);
    return group;
  }

  @Command
  static final class Group {}
}
