package dev.boundpermit.decider.internal.webhook;

import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.internal.yaml.YamlDialect;
import dev.boundpermit.core.internal.yaml.YamlReader;
import dev.boundpermit.decider.WebhookEvent;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads the YAML file that lists the endpoints. A typing mistake can put a secret anywhere in it,
 * even into a setting's name, so a message gives the line and the cause, and quotes nothing.
 */
public final class EndpointsFile {
  private static final int MAX_BYTES = 256 * 1024;
  private static final Pattern SECRET_OR_URL = Pattern.compile("(?i)whsec_|https?:/");
  private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"");
  private static final Pattern SYNTAX_DETAIL =
      Pattern.compile("(?<=not valid YAML): (?!there is ).*?(?=; check the indentation|$)");

  private EndpointsFile() {}

  public static List<EndpointSettings> load(Path file) throws IOException {
    if (SECRET_OR_URL.matcher(file.toString()).find()) {
      throw new FormatException(
          "give the path of a file that lists the webhook endpoints, not a URL or a secret");
    }
    return SavedFiles.parseText(file, MAX_BYTES, EndpointsFile::parse);
  }

  private static List<EndpointSettings> parse(String text) {
    try {
      Setting root = YamlReader.read(text, MAX_BYTES, new Dialect());
      root.allowOnly("endpoints");
      Map<String, EndpointSettings> byName = new LinkedHashMap<>();
      for (Setting entry : root.required("endpoints").elements()) {
        EndpointSettings endpoint = endpoint(entry);
        if (byName.put(endpoint.name(), endpoint) != null) {
          throw entry.fault("an earlier endpoint has the same name");
        }
      }
      return List.copyOf(byName.values());
    } catch (FormatException quotesTheFile) {
      String message = Objects.toString(quotesTheFile.getMessage());
      throw new FormatException(
          QUOTED.matcher(SYNTAX_DETAIL.matcher(message).replaceAll("")).replaceAll("(not shown)"));
    }
  }

  private static EndpointSettings endpoint(Setting entry) {
    entry.allowOnly(
        "name", "url", "secrets", "events", "timeout_seconds", "allow_http", "studio_url");
    String name = entry.required("name").word();
    URI url = entry.required("url").uri();
    List<SigningSecret> secrets =
        entry.required("secrets").elements().stream().map(EndpointsFile::secret).toList();
    Set<WebhookEvent> events =
        entry.member("events").map(EndpointsFile::events).orElse(EnumSet.allOf(WebhookEvent.class));
    Duration timeout =
        entry
            .member("timeout_seconds")
            .map(Setting::seconds)
            .orElse(EndpointSettings.DEFAULT_TIMEOUT);
    boolean allowsHttp = entry.member("allow_http").map(Setting::flag).orElse(false);
    URI studio = entry.member("studio_url").map(Setting::uri).orElse(null);
    return entry.blame(
        () -> new EndpointSettings(name, url, secrets, events, timeout, allowsHttp, studio));
  }

  private static SigningSecret secret(Setting element) {
    String text = element.string();
    return element.blame(() -> SigningSecret.parse(text));
  }

  /** Each element is a type, such as {@code approval.denied}, or its part before the dot. */
  private static Set<WebhookEvent> events(Setting list) {
    Set<WebhookEvent> events = EnumSet.noneOf(WebhookEvent.class);
    for (Setting element : list.elements()) {
      String start = element.string() + '.';
      List<WebhookEvent> named =
          Stream.of(WebhookEvent.values())
              .filter(event -> (event.code() + '.').startsWith(start))
              .toList();
      if (named.isEmpty()) {
        throw element.expected(
            "one of these events, or the part before its dot: "
                + Stream.of(WebhookEvent.values())
                    .map(WebhookEvent::code)
                    .collect(Collectors.joining(", ")));
      }
      events.addAll(named);
    }
    return events;
  }

  private static final class Dialect implements YamlDialect {
    private static final Pattern PLAIN_NAME = Pattern.compile("(?!whsec_)[a-z_-]{1,16}");
    private static final Pattern WHOLE_NUMBER = Pattern.compile("0|[1-9][0-9]{0,8}");

    @Override
    public boolean allowsAliasesAndTags() {
      return false;
    }

    @Override
    public Object bool(String word) {
      return word.equals("true") || word.equals("false") ? Boolean.valueOf(word) : word;
    }

    @Override
    public Object number(String text) {
      return WHOLE_NUMBER.matcher(text).matches() ? new BigInteger(text) : text;
    }

    @Override
    public boolean keepsNull(String parentPath, String name) {
      return false;
    }

    @Override
    public String pathOf(String parentPath, String name) {
      if (!PLAIN_NAME.matcher(name).matches()) {
        return parentPath;
      }
      return parentPath.isEmpty() ? name : parentPath + '.' + name;
    }

    @Override
    public boolean refuses(FormatException mistake) {
      throw mistake;
    }
  }
}
