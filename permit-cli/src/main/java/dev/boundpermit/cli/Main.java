package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.agent.AgentException;
import dev.boundpermit.core.internal.text.PrivateKeyText;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.issuer.StatusRegistryException;
import dev.boundpermit.server.studio.store.StoreException;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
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
        "%nExit codes: 0 success, 1 refused or broken, 2 wrong call or unreadable file, 3 could not check.")
public final class Main {
  private static final String CORRETTO = "boundpermit.corretto";
  private static final Set<String> BUSY =
      Set.of("serve", "agent", "audit", "replay", "conformance", "decider", "--version", "-V");
  private static final Set<String> VARIABLES =
      Set.of("PERMIT_STORE", "PERMIT_DB", "PERMIT_DECIDE_KEYS", "PERMIT_ADMIN_KEYS");

  private Main() {}

  /** Runs the command that the arguments name, and exits with its code. */
  @SuppressWarnings("SystemConsoleNull") // It is null with no terminal, but for JDK 22 to 24.
  public static void main(String[] args) {
    if (Runtime.getRuntime().availableProcessors() <= 2) {
      // With a smaller pool, the JDK's HTTP client starts a new thread for each response.
      System.getProperties()
          .putIfAbsent("java.util.concurrent.ForkJoinPool.common.parallelism", "2");
    }
    // Loading Corretto's library takes longer than the few checks of most commands.
    if (Stream.of(args).noneMatch(BUSY::contains) && System.getProperty(CORRETTO) == null) {
      System.setProperty(CORRETTO, "false");
    }
    // Or else Java would not send the password that HTTPS_PROXY gives for a proxy.
    System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
    System.exit(
        run(new Terminal(System.in, System.out, System.err, () -> System.console() != null), args));
  }

  static int run(Terminal terminal, String... args) {
    String first = args.length == 0 ? "" : args[0];
    IntUnaryOperator failed =
        code ->
            Stream.of(args)
                    .dropWhile(word -> word.startsWith("-"))
                    .limit(1)
                    .anyMatch("decision-ref"::equals)
                ? DecisionRefCommand.WRONG_CALL
                : code;
    // The JVM has decoded these already, and has put this character in place of what it could not.
    if (Stream.concat(Stream.of(args), VARIABLES.stream().map(System::getenv))
        .anyMatch(text -> text != null && text.indexOf('\uFFFD') >= 0)) {
      terminal.warn(
          "an argument or a PERMIT_ variable could not be decoded; use a UTF-8 locale, such as LC_ALL=C.UTF-8");
      return failed.applyAsInt(Exit.WRONG_CALL);
    }
    // The shell may have split a key, and a message could then show a part that is not recognized.
    if (PrivateKeyText.isIn(String.join(" ", args))) {
      terminal.warn(PrivateKeyText.REFUSAL);
      return failed.applyAsInt(Exit.WRONG_CALL);
    }
    int code =
        Commands.tree(new Main(), terminal, first)
            .setExpandAtFiles(false)
            .setOut(new PrintWriter(terminal.out(), true, UTF_8))
            .setErr(new PrintWriter(terminal.err(), true, UTF_8))
            .setParameterExceptionHandler((e, unused) -> failed.applyAsInt(wrongCall(terminal, e)))
            .setExecutionExceptionHandler(
                (e, command, parsed) -> failed.applyAsInt(failure(terminal, e)))
            .execute(args);
    if (terminal.out().checkError()) {
      terminal.warn("standard output could not be written");
      return failed.applyAsInt(Exit.WRONG_CALL);
    }
    return code;
  }

  private static int wrongCall(Terminal terminal, CommandLine.ParameterException e) {
    String command = e.getCommandLine().getCommandSpec().qualifiedName();
    // Picocli names Java's types.
    String message =
        Objects.toString(e.getMessage())
            .replaceFirst(
                "' is not (an int|a long)$",
                "' is not a whole number in range; write digits only, with no unit");
    terminal.warn(Text.shorten(message) + "; see " + command + " --help");
    return Exit.WRONG_CALL;
  }

  private static int failure(Terminal terminal, Exception e) {
    if (e instanceof NoSuchFileException missing) {
      terminal.warn(missing.getFile() + ": no such file or folder");
    } else if (e instanceof AccessDeniedException denied) {
      terminal.warn(denied.getFile() + ": permission denied");
    } else if (e instanceof DeciderException refusal) {
      terminal.warn(Objects.toString(e.getMessage()));
      return switch (refusal.kind()) {
        case CONFLICT, INVALID, FORBIDDEN, AWAITS_SECOND_ADMIN -> Exit.REFUSED;
        case NOT_FOUND, NOT_RATIFIED -> Exit.WRONG_CALL;
        case UNAVAILABLE -> Exit.COULD_NOT_CHECK;
      };
    } else if (e instanceof IllegalArgumentException
        || e instanceof IOException
        || e instanceof UncheckedIOException
        || e instanceof AgentException
        || e instanceof StoreException
        || e instanceof StatusRegistryException) {
      terminal.warn(Objects.toString(e.getMessage(), e.toString()));
    } else {
      terminal.warn(
          e instanceof ConsumeStoreException || e instanceof SigningException
              ? Objects.toString(e.getMessage())
              : e.toString());
      return Exit.COULD_NOT_CHECK;
    }
    return Exit.WRONG_CALL;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "permit "
            + Objects.toString(
                Main.class.getPackage().getImplementationVersion(), "(not packaged)"),
        "Ed25519 checks: " + VerificationKey.provider()
      };
    }
  }
}
