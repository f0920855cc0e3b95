package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.issuer.StatusRegistryException;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Starts a command, and turns whatever goes wrong into one line and an exit code. */
@Command(
    name = "permit",
    description = "Mints, signs and checks bound permits.",
    scope = CommandLine.ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    sortOptions = false,
    sortSynopsis = false,
    footer =
        "%nExit codes: 0 holds, 1 refused or broken, 2 wrong call or unreadable file, 3 could not check.")
public final class Main {
  private Main() {}

  /** Runs the command that the arguments name, and exits with its code. */
  public static void main(String[] args) {
    System.exit(run(new Terminal(System.in, System.out, System.err), args));
  }

  static int run(Terminal terminal, String... args) {
    if (Arrays.stream(args).anyMatch(argument -> argument.indexOf('\uFFFD') >= 0)) {
      terminal.warn("an argument could not be decoded; use a UTF-8 locale, such as LC_ALL=C.UTF-8");
      return Exit.WRONG_CALL;
    }
    CommandLine conformance =
        new CommandLine(new Conformance())
            .addSubcommand(new RunCommand(terminal))
            .addSubcommand(new AnswerCommand(terminal));
    int code =
        new CommandLine(new Main())
            .addSubcommand(new DemoCommand(terminal))
            .addSubcommand(new KeygenCommand(terminal))
            .addSubcommand(new MintCommand(terminal))
            .addSubcommand(new SignCommand(terminal))
            .addSubcommand(new VerifyCommand(terminal))
            .addSubcommand(new InspectCommand(terminal))
            .addSubcommand(new ServeCommand(terminal))
            .addSubcommand(new RevokeCommand(terminal))
            .addSubcommand(
                new CommandLine(new Status()).addSubcommand(new StatusServeCommand(terminal)))
            .addSubcommand(
                new CommandLine(new Confirmations())
                    .addSubcommand(new ConfirmationCommand(terminal)))
            .addSubcommand(
                new CommandLine(new Store())
                    .addSubcommand(new ListCommand(terminal))
                    .addSubcommand(new ShowCommand(terminal))
                    .addSubcommand(new ResolveCommand(terminal)))
            .addSubcommand(conformance)
            .setExpandAtFiles(false)
            .setOut(new PrintWriter(terminal.out(), true, UTF_8))
            .setErr(new PrintWriter(terminal.err(), true, UTF_8))
            .setParameterExceptionHandler((e, unused) -> wrongCall(terminal, e))
            .setExecutionExceptionHandler((e, command, parsed) -> failure(terminal, e))
            .execute(args);
    if (terminal.out().checkError()) {
      terminal.warn("standard output could not be written");
      return Exit.WRONG_CALL;
    }
    return code;
  }

  private static int wrongCall(Terminal terminal, CommandLine.ParameterException e) {
    String command = e.getCommandLine().getCommandSpec().qualifiedName();
    terminal.warn(Text.shorten(Objects.toString(e.getMessage())) + "; see " + command + " --help");
    return Exit.WRONG_CALL;
  }

  private static int failure(Terminal terminal, Exception e) {
    if (e instanceof NoSuchFileException missing) {
      terminal.warn(missing.getFile() + ": no such file or folder");
    } else if (e instanceof AccessDeniedException denied) {
      terminal.warn(denied.getFile() + ": permission denied");
    } else if (e instanceof IllegalArgumentException
        || e instanceof IOException
        || e instanceof StatusRegistryException) {
      terminal.warn(Objects.toString(e.getMessage(), e.toString()));
    } else {
      terminal.warn(
          e instanceof ConsumeStoreException ? Objects.toString(e.getMessage()) : e.toString());
      return Exit.COULD_NOT_CHECK;
    }
    return Exit.WRONG_CALL;
  }

  @Command(name = "conformance", description = "Runs language-neutral test cases.")
  static final class Conformance {}

  @Command(name = "confirmation", description = "Checks what a recipient signed.")
  static final class Confirmations {}

  @Command(name = "store", description = "Finds and settles the records of a store.")
  static final class Store {}

  @Command(name = "status", description = "Publishes which permits are revoked.")
  static final class Status {}

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "permit "
            + Objects.toString(Main.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }
}
