package dev.boundpermit.cli.cases;

import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.internal.yaml.YamlReader;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file of cases for a policy file. Each case starts with nothing spent and nothing proposed. */
public record CasesFile(
    ZoneId zone, Instant start, Map<String, Principal.Settings> principals, List<Case> cases) {
  private static final int MAX_BYTES = 3 * 1024 * 1024;

  /** A named sequence of steps. */
  public record Case(String name, List<Step> steps) {}

  /**
   * One call, or the same call several times.
   *
   * @param first the time of the first call
   * @param between how much later each further call is
   */
  record Step(
      int line, Call call, Instant first, Duration between, int repeat, Expectation expected) {}

  /** What a step does. */
  sealed interface Call {}

  /**
   * A new request.
   *
   * @param label what later steps call it, besides {@link StepReader#LAST}
   * @param audience null for the policy's own
   * @param toolDigest null for that of the definition that the policy pins
   */
  record Decide(
      String by,
      String type,
      Map<String, @Nullable Object> params,
      @Nullable String audience,
      @Nullable String toolDigest,
      @Nullable String label)
      implements Call {}

  /** The same action again, with the approval that it was given. */
  record Resume(String request, String by) implements Call {}

  /** An approver's grant or denial. */
  record Answer(String request, String by, boolean grants) implements Call {}

  record Cancel(String request, String by) implements Call {}

  record Outcome(String request, String by, Report.Outcome outcome, boolean noEffect)
      implements Call {}

  /**
   * Reads a file, or throws an {@code IllegalArgumentException} that names the line and the cause.
   */
  public static CasesFile load(Path file) throws IOException {
    return SavedFiles.parseText(file, MAX_BYTES, CasesFile::parse);
  }

  public static CasesFile parse(String yaml) {
    return CasesReader.read(YamlReader.read(yaml, MAX_BYTES, new CasesYaml()));
  }
}
