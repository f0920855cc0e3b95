package dev.boundpermit.server.decider;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.UncheckedIOException;

/** Writes the service's bodies as onedoor's clients expect them: in snake_case, with every null. */
public final class ResponseJson {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .build();

  private ResponseJson() {}

  public static String write(Object body) {
    try {
      // Jackson cannot be told to escape DEL, which can only stand inside a string.
      return MAPPER.writeValueAsString(body).replace("\u007F", "\\u007F");
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
