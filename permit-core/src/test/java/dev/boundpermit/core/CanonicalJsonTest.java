package dev.boundpermit.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonNumbers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanonicalJsonTest {
  @TestFactory
  Stream<DynamicTest> eachPublishedInputCanonicalizesToItsTwin() throws IOException {
    Path suite = PublicData.folder("jcs");
    return PublicData.jsonFiles(suite.resolve("input")).stream()
        .map(
            input ->
                dynamicTest(
                    input.getFileName().toString(),
                    () ->
                        assertThat(CanonicalJson.write(PublicData.json(input)))
                            .isEqualTo(
                                Files.readString(
                                    suite.resolve("output").resolve(input.getFileName())))));
  }

  @ParameterizedTest
  @CsvSource({
    "0.0, 0",
    "-0.0, 0",
    "40.50, 40.5",
    "4.9e-324, 5e-324",
    "1e21, 1e+21",
    "1e20, 100000000000000000000",
    "1e-6, 0.000001",
    "1e-7, 1e-7",
    "2e23, 2e+23",
    "1e23, 1e+23",
    "-1.5e300, -1.5e+300",
    "1.7976931348623157e308, 1.7976931348623157e+308"
  })
  void aDoubleIsWrittenAsEcmaScriptDoes(double value, String text) {
    assertThat(JsonNumbers.canonical(value)).isEqualTo(text);
  }

  @Property(seed = "8785", tries = 2000)
  void aWrittenDoubleReadsBackAsItself(@ForAll long bits) {
    double value = Double.longBitsToDouble(bits * 0x9E3779B97F4A7C15L);
    net.jqwik.api.Assume.that(Double.isFinite(value) && value != 0);
    assertThat(Double.parseDouble(JsonNumbers.canonical(value))).isEqualTo(value);
  }
}
