package dev.boundpermit.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.boundpermit.core.internal.json.JsonNumbers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** RFC 8785 writes numbers as JavaScript does, so Node is the judge. */
@Tag("slow")
class NodeNumbersTest {
  private static final int COUNT = 1_000_000;
  private static final String SCRIPT =
      """
      const fs = require('fs'), bytes = fs.readFileSync('doubles'), lines = [];
      for (let i = 0; i < bytes.length; i += 8) lines.push(JSON.stringify(bytes.readDoubleBE(i)));
      fs.writeFileSync('written', lines.join('\\n'));
      """;

  @Test
  void aMillionDoublesAreWrittenAsNodeWritesThem(@TempDir Path folder) throws Exception {
    Random random = new Random(8785);
    double[] values =
        DoubleStream.generate(() -> next(random)).filter(Double::isFinite).limit(COUNT).toArray();
    ByteBuffer bytes = ByteBuffer.allocate(COUNT * Double.BYTES);
    bytes.asDoubleBuffer().put(values);
    Files.write(folder.resolve("doubles"), bytes.array());
    Files.writeString(folder.resolve("script.js"), SCRIPT);
    try {
      assertThat(
              new ProcessBuilder("node", "script.js").directory(folder.toFile()).start().waitFor())
          .isZero();
    } catch (IOException e) {
      abort("node is not on the path");
    }
    List<String> written = Files.readAllLines(folder.resolve("written"));
    assertThat(
            IntStream.range(0, COUNT)
                .filter(i -> !JsonNumbers.canonical(values[i]).equals(written.get(i)))
                .limit(10)
                .mapToObj(written::get))
        .isEmpty();
  }

  /**
   * Random bits are mostly huge or tiny, so some are amounts, some near where the notation changes,
   * and some subnormal.
   */
  private static double next(Random random) {
    return switch (random.nextInt(8)) {
      case 0 -> random.nextInt(100_000_000) / 100.0;
      case 1, 2 -> random.nextDouble() * Math.pow(10, random.nextInt(34) - 9);
      case 3 -> Double.longBitsToDouble(random.nextLong() >>> (12 + random.nextInt(52)));
      default -> Double.longBitsToDouble(random.nextLong());
    };
  }
}
