package dev.boundpermit.core.internal.sf;

import dev.boundpermit.core.internal.http.Binding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Parses structured fields, RFC 9651 section 4.2. */
public final class FieldParser {
  /** Nearly every request has exactly this list, so it is recognized as a whole and not parsed. */
  private static final String USUAL =
      FieldSerializer.member(new Member.InnerList(Binding.COVERED, Map.of()));

  private final Cursor in;

  private FieldParser(String field) {
    in = new Cursor(field);
    skipSpaces();
  }

  public static Map<String, Member> dictionary(String field) {
    FieldParser parser = new FieldParser(field);
    Map<String, Member> members = new LinkedHashMap<>();
    parser.commaSeparated(() -> members.put(parser.key(), parser.dictionaryValue()));
    return members;
  }

  public static List<Member> list(String field) {
    FieldParser parser = new FieldParser(field);
    List<Member> members = new ArrayList<>();
    parser.commaSeparated(() -> members.add(parser.member()));
    return members;
  }

  public static Member.Item item(String field) {
    FieldParser parser = new FieldParser(field);
    Member.Item item = parser.nextItem();
    parser.skipSpaces();
    if (parser.in.peek() != Cursor.END) {
      throw parser.in.failure("expected the end of the field");
    }
    return item;
  }

  private void commaSeparated(Runnable readMember) {
    if (in.peek() == Cursor.END) {
      return;
    }
    while (true) {
      readMember.run();
      skipSpacesAndTabs();
      if (in.peek() == Cursor.END) {
        return;
      }
      in.expect(',');
      skipSpacesAndTabs();
    }
  }

  private Member dictionaryValue() {
    return in.take('=') ? member() : new Member.Item(BareItem.TRUE, parameters());
  }

  private Member member() {
    if (in.take(USUAL)) {
      return new Member.InnerList(Binding.COVERED, parameters());
    } else if (!in.take('(')) {
      return nextItem();
    }
    List<Member.Item> items = new ArrayList<>();
    skipSpaces();
    while (!in.take(')')) {
      items.add(nextItem());
      if (in.peek() != ')') {
        in.expect(' ');
        skipSpaces();
      }
    }
    return new Member.InnerList(items, parameters());
  }

  private Member.Item nextItem() {
    return new Member.Item(BareItemParser.parse(in), parameters());
  }

  private Map<String, BareItem> parameters() {
    if (in.peek() != ';') {
      return Map.of();
    }
    Map<String, BareItem> parameters = new LinkedHashMap<>();
    while (in.take(';')) {
      skipSpaces();
      parameters.put(key(), in.take('=') ? BareItemParser.parse(in) : BareItem.TRUE);
    }
    return parameters;
  }

  private String key() {
    if (!Syntax.startsKey(in.peek())) {
      throw in.failure("expected a lower-case key");
    }
    return in.takeWhile(Syntax::continuesKey);
  }

  private void skipSpaces() {
    in.skipWhile(c -> c == ' ');
  }

  private void skipSpacesAndTabs() {
    in.skipWhile(c -> c == ' ' || c == '\t');
  }
}
