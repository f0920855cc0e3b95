package dev.boundpermit.core.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GzipTest {
  private static final byte[] BODY = "{\"a\":1}".getBytes(UTF_8);

  @Property(seed = "1", tries = 50)
  void whatTheJdkCompressesComesBack(@ForAll @Size(max = 10_000) byte[] body) throws IOException {
    assertThat(Gzip.inflate(gzip(body), body.length)).isEqualTo(body);
  }

  @Test
  void everyOptionalHeaderPartIsSkipped() throws IOException {
    assertThat(Gzip.inflate(withFullHeader(), 100)).isEqualTo(BODY);
  }

  @Test
  void anyCutOrFlippedBitIsRefused() throws IOException {
    byte[] member = withFullHeader();
    for (int i = 0; i < member.length; i++) {
      byte[] cut = Arrays.copyOf(member, i);
      byte[] flipped = member.clone();
      flipped[i] ^= 1;
      assertThatIllegalArgumentException()
          .as("cut at %d", i)
          .isThrownBy(() -> Gzip.inflate(cut, 100));
      assertThatIllegalArgumentException()
          .as("flipped at %d", i)
          .isThrownBy(() -> Gzip.inflate(flipped, 100));
    }
  }

  @ParameterizedTest
  @CsvSource({"0,not gzip", "2,not gzip", "3,unknown flags"})
  void aForeignHeaderIsRefused(int index, String message) throws IOException {
    byte[] member = gzip(BODY);
    member[index] ^= 0x20;
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Gzip.inflate(member, 100))
        .withMessageContaining(message);
  }

  private static byte[] withFullHeader() throws IOException {
    byte[] plain = gzip(BODY);
    byte[] header =
        HexFormat.of().parseHex("1f8b081e0000000000ff" + "02000000" + "6e616d6500" + "686900");
    CRC32 crc = new CRC32();
    crc.update(header);
    return ByteBuffer.allocate(header.length + plain.length - 8)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(header)
        .putShort((short) crc.getValue())
        .put(plain, 10, plain.length - 10)
        .array();
  }

  private static byte[] gzip(byte[] body) throws IOException {
    ByteArrayOutputStream member = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(member)) {
      out.write(body);
    }
    return member.toByteArray();
  }
}
