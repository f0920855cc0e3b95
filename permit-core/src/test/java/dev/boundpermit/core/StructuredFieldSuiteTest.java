package dev.boundpermit.core;

import static dev.boundpermit.core.PublicData.list;
import static dev.boundpermit.core.PublicData.map;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldParser;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.bouncycastle.util.encoders.Base32;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The HTTP working group's cases for RFC 9651. */
class StructuredFieldSuiteTest {
  @TestFactory
  List<DynamicTest> everyCaseParsesAndSerializesAsItSays() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    for (Path file : PublicData.jsonFiles(PublicData.folder("structured-fields"))) {
      for (Object test : list(PublicData.json(file))) {
        tests.add(
            dynamicTest(file.getFileName() + ": " + map(test).get("name"), () -> check(map(test))));
      }
    }
    return tests;
  }

  private static void check(Map<?, ?> test) {
    String type = (String) test.get("header_type");
    boolean parses = test.containsKey("raw");
    Supplier<Object> value =
        () -> parses ? parse(type, joined(test.get("raw"))) : expected(type, test.get("expected"));
    if (Objects.equals(test.get("must_fail"), true)) {
      assertThatThrownBy(parses ? value::get : () -> serialize(type, value.get()))
          .isInstanceOf(FormatException.class);
    } else if (!Objects.equals(test.get("can_fail"), true)
        || !(catchThrowable(value::get) instanceof FormatException)) {
      assertThat(value.get())
          .usingRecursiveComparison()
          .withComparatorForType(BigDecimal::compareTo, BigDecimal.class)
          .isEqualTo(expected(type, test.get("expected")));
      assertThat(serialize(type, value.get()))
          .isEqualTo(joined(test.get(test.containsKey("canonical") ? "canonical" : "raw")));
    }
  }

  private static String joined(Object lines) {
    return list(lines).stream().map(String.class::cast).collect(Collectors.joining(", "));
  }

  private static Object parse(String type, String raw) {
    return switch (type) {
      case "item" -> FieldParser.item(raw);
      case "list" -> FieldParser.list(raw);
      default -> FieldParser.dictionary(raw);
    };
  }

  @SuppressWarnings("unchecked")
  private static String serialize(String type, Object value) {
    return switch (type) {
      case "item" -> FieldSerializer.member((Member) value);
      case "list" -> FieldSerializer.list((List<Member>) value);
      default -> FieldSerializer.dictionary((Map<String, Member>) value);
    };
  }

  private static Object expected(String type, Object json) {
    return switch (type) {
      case "item" -> member(json);
      case "list" -> list(json).stream().map(StructuredFieldSuiteTest::member).toList();
      default -> pairs(json, StructuredFieldSuiteTest::member);
    };
  }

  private static <T> Map<String, T> pairs(Object json, Function<Object, T> value) {
    Map<String, T> pairs = new LinkedHashMap<>();
    list(json)
        .forEach(pair -> pairs.put((String) list(pair).get(0), value.apply(list(pair).get(1))));
    return pairs;
  }

  private static Member member(Object json) {
    Map<String, BareItem> parameters = pairs(list(json).get(1), StructuredFieldSuiteTest::bare);
    return list(json).get(0) instanceof List<?> items
        ? new Member.InnerList(
            items.stream().map(item -> (Member.Item) member(item)).toList(), parameters)
        : new Member.Item(bare(list(json).get(0)), parameters);
  }

  private static BareItem bare(Object json) {
    if (json instanceof BigInteger integer) {
      return new BareItem.Int(integer.longValueExact());
    } else if (json instanceof BigDecimal decimal) {
      return new BareItem.Decimal(decimal);
    } else if (json instanceof String text) {
      return new BareItem.Str(text);
    } else if (json instanceof Boolean bool) {
      return new BareItem.Bool(bool);
    }
    Object value = map(json).get("value");
    return switch ((String) map(json).get("__type")) {
      case "token" -> new BareItem.Token((String) value);
      case "binary" -> BareItem.Bytes.of(Base32.decode((String) value));
      case "date" -> new BareItem.Date(((BigInteger) value).longValueExact());
      default -> new BareItem.DisplayString((String) value);
    };
  }
}
