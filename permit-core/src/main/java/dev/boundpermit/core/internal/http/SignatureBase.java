package dev.boundpermit.core.internal.http;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;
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

  private SignatureBase() {}

  /** Builds the base for one member of {@code Signature-Input}. The result is ASCII. */
  public static String of(Request request, Member.InnerList input, AbsentQuery absentQuery) {
    Components components = new Components(request, absentQuery == AbsentQuery.EMPTY ? "" : "?");
    Set<String> seen = new HashSet<>();
    StringJoiner base = new StringJoiner("");
    for (Member.Item item : input.items()) {
      String identifier = FieldSerializer.member(item);
      try {
        if (!(item.value() instanceof BareItem.Str name)) {
          throw new FormatException("its name is not a string");
        }
        if (!seen.add(item.parameters().size() < 2 ? identifier : withSortedParameters(item))) {
          throw new FormatException("it is covered twice");
        }
        String value = components.value(name.value(), item.parameters());
        requireOneAsciiLine(value);
        base.add(identifier).add(": ").add(value).add("\n");
      } catch (FormatException e) {
        throw e.at("the component " + Text.shorten(identifier));
      }
    }
    return base.add("\"@signature-params\": ").add(FieldSerializer.member(input)).toString();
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
