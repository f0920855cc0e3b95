package dev.boundpermit.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.key.SigningKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.BeforeContainer;
import net.jqwik.api.lifecycle.BeforeTry;

/** Whatever is done to a log is found, at the first place that differs. */
class TamperingTest {
  private static final int COUNT = 12;

  private static Path log;
  private static List<String> clean;
  private static Checkpoint checkpoint;

  private final List<String> lines = new ArrayList<>();

  @BeforeContainer
  static void write() throws IOException {
    log = Logs.newFile();
    checkpoint = Logs.append(log, COUNT);
    clean = Files.readAllLines(log);
  }

  @BeforeTry
  void reset() {
    lines.clear();
    lines.addAll(clean);
  }

  @Property(seed = "1", tries = 300)
  void anEditOfOneCharacter(
      @ForAll @IntRange(max = COUNT - 1) int index,
      @ForAll @IntRange(max = 100_000) int place,
      @ForAll @CharRange(from = '!', to = '~') char other,
      @ForAll @IntRange(max = 2) int kind)
      throws IOException {
    StringBuilder line = new StringBuilder(clean.get(index));
    int at = place % line.length();
    lines.set(
        index, line.replace(at, kind == 0 ? at : at + 1, kind == 1 ? "" : "" + other).toString());
    Assume.that(!meansTheSame(clean.get(index), lines.get(index)));
    assertThat(brokenAt()).isEqualTo(index + 1);
  }

  @Property(seed = "1")
  void aRemoval(
      @ForAll @IntRange(max = COUNT - 1) int from,
      @ForAll @IntRange(min = 1, max = COUNT) int count)
      throws IOException {
    lines.subList(from, Math.min(COUNT, from + count)).clear();
    assertThat(brokenAt()).isEqualTo(from + 1);
  }

  @Property(seed = "1")
  void aCopyPutIn(
      @ForAll @IntRange(max = COUNT - 1) int copied, @ForAll @IntRange(max = COUNT) int at)
      throws IOException {
    lines.add(at, clean.get(copied));
    assertThat(brokenAt()).isEqualTo(at == copied ? at + 2 : at + 1);
  }

  @Property(seed = "1")
  void aForgeryPutIn(@ForAll @IntRange(max = COUNT) int at) throws IOException {
    lines.add(at, sealed(at, 99, SigningKey.generate()));
    assertThat(brokenAt()).isEqualTo(at + 1);
  }

  @Property(seed = "1")
  void aSwap(
      @ForAll @IntRange(max = COUNT - 1) int one, @ForAll @IntRange(max = COUNT - 1) int other)
      throws IOException {
    Assume.that(one < other);
    Collections.swap(lines, one, other);
    assertThat(brokenAt()).isEqualTo(one + 1);
  }

  /** Its signature holds, so only the next link, or the checkpoint, can show it. */
  @Property(seed = "1")
  void aRecordOfAForkUnderTheSameKey(@ForAll @IntRange(max = COUNT - 1) int at) throws IOException {
    lines.set(at, sealed(at, 99, Logs.KEY));
    assertThat(brokenAt()).isEqualTo(Math.min(at + 2, COUNT));
  }

  @Example
  void editsThatALooserReaderWouldNotSee() throws IOException {
    String first = clean.get(0);
    int last = first.indexOf("==\"}") - 1;
    for (String edited :
        List.of(
            first.replace("0.25", "0.25000000000000000001"),
            first.replace("{\"at\"", "{\"verdict\":\"blocked\",\"at\""),
            first.replace("==\"}", "\"}"),
            first.substring(0, last) + (char) (first.charAt(last) + 1) + "==\"}")) {
      lines.set(0, edited);
      assertThat(brokenAt()).as(edited).isOne();
    }
  }

  @Property(seed = "1", tries = 150)
  void aFileCutAtAnyByteReopensWithEveryWholeRecord(
      @ForAll @IntRange(max = 100_000) int place,
      @ForAll("nearAnEnd") int near,
      @ForAll boolean crlf)
      throws IOException {
    String ending = crlf ? "\r\n" : "\n";
    String text = String.join(ending, clean.subList(0, 3)) + ending;
    String cut =
        text.substring(
            0,
            near == 99 ? place % text.length() : text.indexOf('\n', place % text.length()) + near);
    Path file = Files.writeString(Logs.newFile(), cut);
    long whole = clean.stream().filter(cut::contains).count();
    Logs.append(file, 1);
    AuditReport report = Logs.VERIFIER.verify(file);
    assertThat(report.ok()).as("%s", report).isTrue();
    assertThat(report.count()).isEqualTo(whole + 1);
    Path torn = file.resolveSibling("audit.jsonl.torn-" + (whole + 1));
    String kept = Files.exists(torn) ? Files.readString(torn) : "";
    assertThat(Files.readString(file)).startsWith(cut.substring(0, cut.length() - kept.length()));
    assertThat(cut).endsWith(kept);
  }

  @Provide
  Arbitrary<Integer> nearAnEnd() {
    return Arbitraries.of(99, 99, -2, -1, 0, 1);
  }

  private long brokenAt() throws IOException {
    Files.write(log, lines);
    return Logs.brokenAt(Logs.VERIFIER.against(List.of(checkpoint)).verify(List.of(log)));
  }

  private static String sealed(int after, int number, SigningKey key) {
    ChainHead head =
        after == 0
            ? ChainHead.EMPTY
            : ChainLink.read(clean.get(after - 1).getBytes(UTF_8), key.verificationKey()).head();
    return new UnsealedRecord(Logs.event(number).members()).after(head).signedBy(key).line();
  }

  /** Such as an escape's digit in another case, or a zero after a decimal. */
  private static boolean meansTheSame(String line, String edited) {
    try {
      return Action.parse(line).equals(Action.parse(edited));
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
