package dev.boundpermit.cli;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Other servers take a unit after a number, so operators write one here too. */
class NumberOptionsTest {
  @ParameterizedTest
  @CsvSource({"--upstream-timeout, 10s", "--retention, 1d", "--max-body, 1m"})
  void aNumberWithAUnitIsRefusedInPlainWords(String option, String value) {
    Run.of("serve", option, value).complains(option, value, "digits only, with no unit");
  }
}
