package dev.boundpermit.core.internal.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The text that a request's signature is made over, RFC 9421 section 2.5. */
public final class SignatureBase {
  /** What {@code @query} is for a request that has no query. */
  public enum AbsentQuery {
    /** A lone question mark, as the RFC says. */
    QUESTION_MARK,
    /** The empty text, as onedoor tells its integrators. */
    EMPTY
  }

  private static final String LAST_LINE = "\n\"@signature-params\": ";

  /** What stands before each of the usual values, with the end of the line before it. */
  private static final List<String> USUAL_STARTS =
      IntStream.range(0, Binding.COVERED.size())
          .mapToObj(i -> start(i, FieldSerializer.member(Binding.COVERED.get(i))))
          .toList();

  private SignatureBase() {}

  /** Builds the base for one member of {@code Signature-Input}. The result is ASCII. */
  public static String of(Request request, Member.InnerList input, AbsentQuery absentQuery) {
    return new String(bytes(request, input, absentQuery), US_ASCII);
  }

  /** Builds the base as it is signed. */
  public static byte[] bytes(Request request, Member.InnerList input, AbsentQuery absentQuery) {
    return bytes(request, input.items(), FieldSerializer.member(input), absentQuery);
  }

  /**
   * Does the same for a member that has been written already.
   *
   * @param inputText what {@link FieldSerializer#member} makes of that member
   */
  public static byte[] bytes(
      Request request, List<Member.Item> covered, String inputText, AbsentQuery absentQuery) {
    Components components = new Components(request, absentQuery == AbsentQuery.EMPTY ? "" : "?");
    Set<String> seen = covered.equals(Binding.COVERED) ? null : new HashSet<>();
    String[] parts = new String[2 * covered.size() + 2];
    for (int i = 0; i < covered.size(); i++) {
      Member.Item item = covered.get(i);
      try {
        if (!(item.value() instanceof BareItem.Str name)) {
          throw new FormatException("its name is not a string");
        }
        if (seen != null && !seen.add(withSortedParameters(item))) {
          throw new FormatException("it is covered twice");
        }
        String value = components.value(name.value(), item.parameters());
        requireOneAsciiLine(value);
        parts[2 * i] = seen == null ? USUAL_STARTS.get(i) : start(i, FieldSerializer.member(item));
        parts[2 * i + 1] = value;
      } catch (FormatException e) {
        throw e.at("the component " + Text.shorten(FieldSerializer.member(item)));
      }
    }
    parts[parts.length - 2] = covered.isEmpty() ? LAST_LINE.substring(1) : LAST_LINE;
    parts[parts.length - 1] = inputText;
    return joined(parts);
  }

  private static String start(int line, String identifier) {
    return (line == 0 ? "" : "\n") + identifier + ": ";
  }

  @SuppressWarnings("deprecation") // It drops each character's high byte, and ASCII has none.
  private static byte[] joined(String[] parts) {
    int length = 0;
    for (String part : parts) {
      length += part.length();
    }
    byte[] base = new byte[length];
    int filled = 0;
    for (String part : parts) {
      part.getBytes(0, part.length(), base, filled);
      filled += part.length();
    }
    return base;
  }

  /** The order of its parameters does not make a component another one. */
  private static String withSortedParameters(Member.Item item) {
    return FieldSerializer.member(new Member.Item(item.value(), new TreeMap<>(item.parameters())));
  }

  /** A line break would let one value pose as several components. */
  private static void requireOneAsciiLine(String value) {
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if ((c < ' ' && c != '\t') || c > '~') {
        throw new FormatException("its value has a control character, or one beyond ASCII");
      }
    }
  }
}
