package dev.boundpermit.cli.cases;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.PinnedTool;
import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.Role;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the steps of one case in their order, and keeps track of its clock and its labels. */
final class StepReader {
  /** The label of the latest {@code decide} step. */
  static final String LAST = "last";

  private static final int MOST_REPEATS = 10_000;
  private static final Instant END_OF_TIME = Instant.parse("3000-01-01T00:00:00Z");
  private static final List<String> VERBS =
      List.of("decide", "resume", "grant", "deny", "cancel", "report");
  private static final List<String> COMMON = List.of("by", "at", "after", "repeat", "expect");
  private static final Map<String, List<String>> PARTICULAR =
      Map.of(
          "decide",
          List.of("params", "presented_audience", "tool_definition", "label"),
          "report",
          List.of("outcome", "no_effect"));

  private final ZoneId zone;
  private final Map<String, Role> roles;
  private final Map<String, String> proposerByLabel = new HashMap<>();
  private Instant now;

  StepReader(ZoneId zone, Instant start, Map<String, Role> roles) {
    this.zone = zone;
    this.now = start;
    this.roles = roles;
  }

  CasesFile.Step read(Setting step) {
    List<String> verbs = VERBS.stream().filter(verb -> step.member(verb).isPresent()).toList();
    if (verbs.size() != 1) {
      throw step.fault(
          "a step has exactly one of " + String.join(", ", VERBS) + ", and starts with a dash");
    }
    String verb = verbs.get(0);
    step.allowOnly(
        Stream.of(verbs, PARTICULAR.getOrDefault(verb, List.of()), COMMON)
            .flatMap(List::stream)
            .toArray(String[]::new));
    CasesFile.Call call = call(verb, step);
    int repeat =
        step.member("repeat").map(count -> CaseValues.count(count, MOST_REPEATS)).orElse(1);
    Duration after = step.member("after").map(CaseValues::span).orElse(Duration.ZERO);
    Instant first = step.member("at").map(at -> time(step, at)).orElse(now.plus(after));
    now = first.plus(after.multipliedBy(repeat - 1L));
    if (now.isAfter(END_OF_TIME)) {
      throw step.fault("this takes the clock past the year 2999");
    }
    Expectation expected =
        Expectation.read(
            step.member("expect")
                .orElseThrow(() -> step.fault("the step has no expect, so it would test nothing")),
            call,
            zone);
    return new CasesFile.Step(step.line(), call, first, after, repeat, expected);
  }

  private CasesFile.Call call(String verb, Setting step) {
    if (verb.equals("decide")) {
      return decide(step);
    }
    String request = step.required(verb).string();
    String proposer = proposerByLabel.get(request);
    if (proposer == null) {
      throw step.required(verb)
          .expected(
              LAST
                  + ", or the label of a decide step, and that step must come earlier in this case");
    } else if (verb.equals("grant") || verb.equals("deny")) {
      return new CasesFile.Answer(request, principal(step.required("by")), verb.equals("grant"));
    }
    String by = step.member("by").map(this::agent).orElse(proposer);
    return switch (verb) {
      case "resume" -> new CasesFile.Resume(request, by);
      case "cancel" -> new CasesFile.Cancel(request, by);
      default ->
          new CasesFile.Outcome(
              request,
              by,
              CaseValues.choice(
                  step.required("outcome"), List.of(Report.Outcome.values()), Report.Outcome::code),
              step.member("no_effect").map(Setting::flag).orElse(false));
    };
  }

  private CasesFile.Decide decide(Setting step) {
    String by = step.member("by").map(this::agent).orElseGet(() -> firstAgent(step));
    String label = step.member("label").map(CaseValues::text).orElse(null);
    if (label != null && (label.equals(LAST) || proposerByLabel.putIfAbsent(label, by) != null)) {
      throw step.required("label").fault("the label " + quote(label) + " is taken");
    }
    proposerByLabel.put(LAST, by);
    Map<String, @Nullable Object> params = new LinkedHashMap<>();
    step.member("params")
        .ifPresent(
            given -> given.members().forEach((name, value) -> params.put(name, value.json())));
    return new CasesFile.Decide(
        by,
        CaseValues.text(step.required("decide")),
        params,
        step.member("presented_audience").map(Setting::string).orElse(null),
        step.member("tool_definition").map(text -> PinnedTool.read(text).digest()).orElse(null),
        label);
  }

  private Instant time(Setting step, Setting at) {
    Instant time = CaseValues.time(at, zone);
    if (step.member("after").isPresent()) {
      throw step.fault("give either at or after");
    } else if (time.isBefore(now)) {
      throw at.fault(
          "the clock cannot go back, and it is "
              + now.atZone(zone).toOffsetDateTime()
              + " by now; to begin earlier, set start at the top of the file");
    }
    return time;
  }

  private String firstAgent(Setting step) {
    return roles.keySet().stream()
        .filter(name -> roles.get(name) == Role.DECIDE)
        .findFirst()
        .orElseThrow(() -> step.fault("no principal has the role decide"));
  }

  private String agent(Setting by) {
    if (roles.get(principal(by)) != Role.DECIDE) {
      throw by.expected("a principal with the role decide");
    }
    return by.string();
  }

  private String principal(Setting by) {
    if (!roles.containsKey(by.string())) {
      throw by.fault(quote(by.string()) + " is not declared under principals");
    }
    return by.string();
  }
}
