package dev.boundpermit.core.internal.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** The text that a request's signature is made over, RFC 9421 section 2.5. */
public final class SignatureBase {
  /** What {@code @query} is for a request that has no query. */
  public enum AbsentQuery {
    /** A lone question mark, as the RFC says. */
    QUESTION_MARK,
    /** The empty text, as onedoor tells its integrators. */
    EMPTY
  }

  private static final List<String> USUAL_IDENTIFIERS =
      Binding.COVERED.stream().map(FieldSerializer::member).toList();

  private SignatureBase() {}

  /** Builds the base for one member of {@code Signature-Input}. The result is ASCII. */
  public static String of(Request request, Member.InnerList input, AbsentQuery absentQuery) {
    return new String(bytes(request, input, absentQuery), US_ASCII);
  }

  /** Builds the base as it is signed. */
  public static byte[] bytes(Request request, Member.InnerList input, AbsentQuery absentQuery) {
    Components components = new Components(request, absentQuery == AbsentQuery.EMPTY ? "" : "?");
    Set<String> seen = new HashSet<>();
    List<String> parts = new ArrayList<>(4 * input.items().size() + 2);
    boolean usual = input.items().equals(Binding.COVERED);
    for (int i = 0; i < input.items().size(); i++) {
      Member.Item item = input.items().get(i);
      String identifier = usual ? USUAL_IDENTIFIERS.get(i) : FieldSerializer.member(item);
      try {
        if (!(item.value() instanceof BareItem.Str name)) {
          throw new FormatException("its name is not a string");
        }
        if (!usual
            && !seen.add(item.parameters().size() < 2 ? identifier : withSortedParameters(item))) {
          throw new FormatException("it is covered twice");
        }
        String value = components.value(name.value(), item.parameters());
        requireOneAsciiLine(value);
        Collections.addAll(parts, identifier, ": ", value, "\n");
      } catch (FormatException e) {
        throw e.at("the component " + Text.shorten(identifier));
      }
    }
    Collections.addAll(parts, "\"@signature-params\": ", FieldSerializer.member(input));
    return joined(parts);
  }

  @SuppressWarnings("deprecation") // It drops each character's high byte, and ASCII has none.
  private static byte[] joined(List<String> parts) {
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
