package dev.boundpermit.decider.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvRowsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          webshop          | webshop
          =1+1             | "'=1+1"
          a\udb40\udc41\u3164 | "a\\udb40\\udc41\\u3164"
          -2               | "'-2"
          `  @SUM(A1)`     | "'  @SUM(A1)"
          "+1              | "'""+1"
          \uFF1D1          | "'\uFF1D1"
          a;=1+1; +2       | "a;'=1+1;' +2"
          `a\t=1`          | "a\\u0009=1"
          a, "b"; c-d      | "a, ""b""; c-d"
          """)
  void noCellIsAFormula(String value, String cell) {
    assertThat(CsvRows.cell(value)).isEqualTo(cell);
  }

  @Test
  void noCellIsTooLongForASpreadsheet() {
    assertThat(CsvRows.cell("\"".repeat(40_000) + ",=1+1"))
        .hasSizeLessThan(32_767)
        .endsWith("... (cut)\"");
  }
}
