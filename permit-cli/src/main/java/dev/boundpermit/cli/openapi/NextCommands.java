package dev.boundpermit.cli.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.Text;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The shell commands that start both servers on the written files, and try a read. */
public final class NextCommands {
  private static final String START =
      """
      # Set API_URL to the address of your API. Then start the decider, and the proxy in front of the API:
      cd DIRECTORY
      decider=${DECIDER_PORT:-8081} proxy=${PROXY_PORT:-8080}
      (umask 077; set -C; PERMIT decider principal add agent --role decide --presenter agent.pub.jwk --db decider.db --key issuer.jwk > agent.key)
      PERMIT decider serve --policies policies.yaml --db decider.db --issuer ISSUER --key issuer.jwk --port "$decider" > decider.log &
      until grep -qs listening decider.log; do kill -0 $! || break; sleep 1; done
      PERMIT serve --trust trust.yaml --key recipient.jwk --store jdbc:sqlite:permits.db --upstream "$API_URL" --port "$proxy" > proxy.log &
      until grep -qs listening proxy.log; do kill -0 $! || break; sleep 1; done
      """;

  private static final String READ =
      """
      # As the agent, ask for a permit to read, and use it:
      url=http://127.0.0.1:$proxyTARGET
      params=$(PERMIT action --trust trust.yaml --method GET --url "$url" | tail -n 1)
      curl -sS -H "Authorization: Bearer $(cat agent.key)" "http://127.0.0.1:$decider/v1/decide" -d REQUEST"$params}" > decision.json
      sed -E 's/.*"bound_permit":"([^"]*)".*/\\1/' decision.json > permit.txt
      PERMIT sign --key agent.jwk --permit permit.txt --method GET --url "$url" --headers | curl -sS -H @- "$url"
      """;

  private static final String APPROVE =
      """
      # A write waits for a person, who finds its ID here:
      PERMIT decider approvals list --db decider.db
      # To grant it, run the same with this in place of list: grant ID --key issuer.jwk
      """;

  private static final Pattern BLANK = Pattern.compile("PERMIT|DIRECTORY|ISSUER|TARGET|REQUEST");

  private NextCommands() {}

  /**
   * Returns the lines, for a POSIX shell.
   *
   * @param command the name or the absolute path of the {@code permit} command
   */
  public static List<String> of(
      String command, Path folder, Parties parties, Optional<SampleRead> read) {
    Map<String, String> words = new HashMap<>();
    words.put("PERMIT", quoted(command));
    words.put("DIRECTORY", quoted(folder.toString() + '/'));
    words.put("ISSUER", quoted(parties.issuerName()));
    read.ifPresent(
        sample -> {
          words.put("TARGET", quoted(sample.path()));
          words.put(
              "REQUEST",
              quoted(
                  "{\"action_type\": %s, \"presented_audience\": %s, \"presenter_key_thumbprint\": \"%s\", \"params\": "
                      .formatted(
                          JsonWriter.compact(sample.policy()),
                          JsonWriter.compact(parties.audience()),
                          parties.agent().thumbprint())));
        });
    return BLANK
        .matcher(START + (read.isPresent() ? READ : "") + APPROVE)
        .replaceAll(blank -> Matcher.quoteReplacement(requireNonNull(words.get(blank.group()))))
        .lines()
        .toList();
  }

  private static String quoted(String word) {
    if (!Text.printable(word).equals(word)) {
      // The terminal would show such a character as an escape that no shell reads.
      StringBuilder octal = new StringBuilder();
      for (byte b : word.getBytes(UTF_8)) {
        octal.append("\\%03o".formatted(Byte.toUnsignedInt(b)));
      }
      return "\"$(printf '" + octal + "')\"";
    }
    return word.matches("[A-Za-z0-9_./:-]+") ? word : '\'' + word.replace("'", "'\\''") + '\'';
  }
}
