package dev.boundpermit.core.internal.http;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.text.FormatException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** The URLs that a recipient may fetch. */
public final class FetchUrls {
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");
  private static final Pattern VISIBLE_ASCII = Pattern.compile("[!-~]{1,2048}");

  /** Some servers also end a segment at a backslash or a semicolon, or trim it. */
  private static final Pattern DOT_SEGMENT =
      Pattern.compile("[/\\\\]\\.{1,2}([/\\\\;?#\\s\\p{Cc}]|$)");

  private static final int MOST_DECODINGS = 3;

  private FetchUrls() {}

  public static boolean isLoopback(URI url) {
    return LOOPBACK.contains(Objects.toString(url.getHost()));
  }

  @CanIgnoreReturnValue
  public static URI secure(String setting, URI url) {
    String host = url.getHost();
    String scheme = Objects.toString(url.getScheme(), "");
    if (host == null
        || url.getRawUserInfo() != null
        || url.getRawFragment() != null
        || !(scheme.equals("https") || (scheme.equals("http") && isLoopback(url)))) {
      throw new FormatException(
          setting + " must be an https URL, or http on loopback, with no user and no fragment");
    }
    return url;
  }

  /** Checks a URL to which further segments will be added. */
  public static URI prefix(String setting, URI url) {
    if (secure(setting, url).getRawQuery() != null
        || climbs(url.getRawPath())
        || !VISIBLE_ASCII.matcher(url.toString()).matches()) {
      throw new FormatException(setting + " must be in ASCII, with no query and no dot segment");
    }
    return url;
  }

  /** Returns the URL, if no server can read it as one outside the prefix. */
  public static URI under(URI prefix, String text) {
    String folder = folder(prefix);
    if (!text.startsWith(folder)) {
      throw new FormatException(quote(text) + " is not under " + quote(folder));
    }
    try {
      URI url = new URI(text);
      if (VISIBLE_ASCII.matcher(text).matches()
          && url.getRawFragment() == null
          && !climbs(url.getRawPath())) {
        return url;
      }
    } catch (URISyntaxException e) {
      throw new FormatException(quote(text) + " is not a URL", e);
    }
    throw new FormatException(
        quote(text)
            + " has a dot segment or a fragment, or is not at most 2,048 characters of ASCII");
  }

  /** Returns the prefix with a slash at its end. */
  public static String folder(URI prefix) {
    String text = prefix.toString();
    return text.endsWith("/") ? text : text + '/';
  }

  /** Each proxy on the way may decode the path once more. */
  private static boolean climbs(String rawPath) {
    String path = rawPath;
    for (int i = 0; i < MOST_DECODINGS; i++) {
      path = PercentDecoding.segment(path);
    }
    return path.contains("%") || DOT_SEGMENT.matcher(path).find();
  }
}
