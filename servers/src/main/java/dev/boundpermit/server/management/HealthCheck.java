package dev.boundpermit.server.management;

import dev.boundpermit.core.internal.text.Text;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One thing that a server needs.
 *
 * @param isRequired whether the server cannot serve requests while this fails
 * @param test returns why it fails, or throws, within a deadline of its own
 */
public record HealthCheck(String name, boolean isRequired, Supplier<Optional<String>> test) {
  /** Returns a required check that fails by throwing. */
  public static HealthCheck required(String name, Runnable test) {
    return new HealthCheck(
        name,
        true,
        () -> {
          test.run();
          return Optional.empty();
        });
  }

  /** Returns a check whose failure needs an operator, but leaves the server ready. */
  public static HealthCheck warning(String name, Supplier<Optional<String>> test) {
    return new HealthCheck(name, false, test);
  }

  Optional<String> failure() {
    try {
      return test.get();
    } catch (RuntimeException e) {
      return Optional.of(Text.printable(Objects.toString(e.getMessage(), e.toString())));
    }
  }
}
