package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Map;

/** One run of the command, in this process. */
record Run(int exit, String out, String err) {
  static Run of(Object... arguments) {
    return withInput("", arguments);
  }

  static Run withInput(String input, Object... arguments) {
    return run(input, false, arguments);
  }

  static Run onATerminal(Object... arguments) {
    return run("", true, arguments);
  }

  private static Run run(String input, boolean watched, Object... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            () -> watched);
    int exit =
        Main.run(terminal, Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
    return new Run(exit, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Returns the output of a run that must have gone well. */
  @CanIgnoreReturnValue
  String result() {
    assertThat(err).isEmpty();
    assertThat(exit).as(out).isZero();
    return out;
  }

  Map<String, Object> json() {
    return StrictJson.object(out, JsonLimits.DEFAULT);
  }

  void complains(String... words) {
    assertThat(err)
        .hasLineCount(1)
        .startsWith("permit: ")
        .contains(words)
        .doesNotContain("Exception");
    assertThat(out).isEmpty();
    assertThat(exit).isEqualTo(2);
  }
}
