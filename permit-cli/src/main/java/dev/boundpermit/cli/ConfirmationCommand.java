package dev.boundpermit.cli;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.issuer.Attempt;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.issuer.ConfirmationException;
import dev.boundpermit.issuer.ConfirmationVerifier;
import dev.boundpermit.testvectors.internal.Results;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description = "Checks a recipient's confirmations against the requests that were sent.")
final class ConfirmationCommand extends Subcommand {
  private static final Pattern FIELD =
      Pattern.compile("(?im)^" + ConfirmationFormat.FIELD + ":(.*)$");

  @Option(
      names = "--key",
      required = true,
      paramLabel = "PUBLIC",
      description = "The recipient's public key, JWK or PEM. May be repeated.")
  private List<Path> keys;

  @Option(
      names = "--request",
      required = true,
      paramLabel = "REQUEST.http",
      description = "A request that was sent. Repeat it for each attempt.")
  private List<Path> requests;

  @Option(
      names = "--recipient",
      paramLabel = "NAME",
      description = "Whose keys they are. Default: the audience of the first request's permit.")
  private @Nullable String recipient;

  @Option(
      names = "--outcome",
      paramLabel = "OUTCOME",
      description =
          "Demand this: effected, refused or effect-unknown. Otherwise a sound refusal exits with 0 too.")
  private @Nullable String outcome;

  @Option(
      names = "--sent-at",
      paramLabel = "T",
      description = "When the requests were sent, in Unix seconds. Default: when each was signed.")
  private @Nullable Long sentAt;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description =
          "A confirmation, or a response's head as curl -D saves it; - for standard input.")
  private List<Path> files;

  ConfirmationCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    List<Attempt> attempts = new ArrayList<>();
    for (Path file : requests) {
      attempts.add(terminal.read(file, MAX_FILE_BYTES, this::attempt));
    }
    ConfirmationVerifier verifier = verifier();
    List<Confirmation> held = new ArrayList<>();
    int exit = Exit.OK;
    for (Path file : files) {
      String token = terminal.read(file, MAX_FILE_BYTES, ConfirmationCommand::token);
      try {
        Confirmation confirmation =
            outcome == null
                ? verifier.verify(token, attempts)
                : verifier.verify(token, attempts, reported());
        boolean secondUse = held.stream().anyMatch(confirmation::showsSecondUseWith);
        held.add(confirmation);
        print(file, confirmation, secondUse);
        exit = secondUse ? Exit.REFUSED : exit;
      } catch (ConfirmationException e) {
        boolean unchecked = e.fault() == ConfirmationException.Fault.RECIPIENT_KEYS;
        print(
            file, Results.of(e), (unchecked ? "could-not-check, " : "rejected, ") + e.getMessage());
        exit = unchecked && exit != Exit.REFUSED ? Exit.COULD_NOT_CHECK : Exit.REFUSED;
      }
    }
    return exit;
  }

  private Attempt attempt(byte[] saved) {
    Request request = SavedRequest.read(saved, "https");
    Attempt attempt =
        sentAt == null ? Attempt.of(request) : Attempt.of(request, Instant.ofEpochSecond(sentAt));
    if (recipient == null) {
      recipient =
          String.valueOf(
              CompactJws.parse(Binding.field(request, Binding.PERMIT), JsonLimits.HIGHEST)
                  .claims()
                  .get("aud"));
    }
    return attempt;
  }

  private ConfirmationVerifier verifier() throws IOException {
    String name = requireNonNull(recipient);
    ConfirmationVerifier verifier =
        ConfirmationVerifier.of(name, VerificationKey.load(keys.get(0)));
    for (Path key : keys.subList(1, keys.size())) {
      verifier = verifier.and(name, VerificationKey.load(key));
    }
    return verifier;
  }

  private Confirmation.Outcome reported() {
    return Arrays.stream(Confirmation.Outcome.values())
        .filter(known -> known.code().equals(outcome))
        .findFirst()
        .orElseThrow(() -> new FormatException("--outcome is effected, refused or effect-unknown"));
  }

  private static String token(byte[] saved) {
    String text = SavedFiles.text(saved).strip();
    if (!text.startsWith("HTTP/")) {
      return text;
    }
    Matcher field = FIELD.matcher(text);
    if (!field.find()) {
      throw new FormatException("the response has no " + ConfirmationFormat.FIELD + " field");
    }
    return field.group(1).strip();
  }

  private void print(Path file, Confirmation confirmation, boolean secondUse) {
    Map<String, Object> result = Results.of(confirmation);
    confirmation.actionId().ifPresent(id -> result.put("action_id", id));
    result.put("second_use", secondUse);
    String meaning = "";
    if (secondUse) {
      meaning = "; with an earlier one it shows THE PERMIT USED TWICE";
    } else if (confirmation.outcome() == Confirmation.Outcome.REFUSED) {
      meaning =
          confirmation.showsNoEffect()
              ? "; the permit had no effect"
              : "; another delivery may have had an effect";
    }
    print(file, result, "confirmed: " + confirmation + meaning);
  }

  private void print(Path file, Map<String, Object> result, String text) {
    result.put("detail", text);
    if (json) {
      terminal.json(result);
    } else {
      terminal.line((files.size() > 1 ? file + ": " : "") + text);
    }
  }
}
