package dev.boundpermit.core.internal.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.regex.Pattern;

/** Words the faults that Jackson finds in JSON which is neither signed nor decided on. */
public final class JsonSyntax {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(JsonLimits.HIGHEST.depth() + 1)
                  .maxNumberLength(2 * JsonLimits.HIGHEST.numberSize())
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final Pattern ADVICE =
      Pattern.compile(
          " \\((start marker|for \\w+ starting) at|[:(] ?[eE]nable `| \\(not recognized as one since");

  private JsonSyntax() {}

  /** Throws unless a text is one JSON value, of any kind. */
  public static void require(String text) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      if (parser.nextToken() == null || parser.skipChildren().nextToken() != null) {
        throw new FormatException("expected one JSON value");
      }
    } catch (JsonProcessingException e) {
      throw new FormatException(complaint(e), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns Jackson's error message without its advice to programmers, and without the word that it
   * could not parse, which in a damaged key file is the secret.
   */
  public static String complaint(JsonProcessingException e) {
    String message = Objects.toString(e.getOriginalMessage(), "");
    if (message.startsWith("Unrecognized token ")) {
      message = "a word that is not in quotes";
    }
    return "not valid JSON: " + Text.printable(Text.shorten(ADVICE.split(message, 2)[0]));
  }

  public static String place(JsonLocation location) {
    return "line " + location.getLineNr() + ", column " + location.getColumnNr();
  }
}
