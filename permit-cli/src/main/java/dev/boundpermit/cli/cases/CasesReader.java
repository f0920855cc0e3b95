package dev.boundpermit.cli.cases;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the top level of a cases file. */
final class CasesReader {
  /** A fixed time, so that a run has the same result on any day. */
  private static final LocalDateTime USUAL_START = LocalDateTime.of(2030, 1, 1, 12, 0);

  private static final int MOST_CALLS = 100_000;

  private CasesReader() {}

  static CasesFile read(Setting file) {
    if (file.isList() || file.scalar() != null) {
      throw file.expected("the setting cases, with the list of cases under it");
    } else if (file.member("policies").isPresent()) {
      throw file.fault("this is a policy file; give the policy file first, and the cases second");
    }
    file.allowOnly("zone", "start", "principals", "cases");
    ZoneId zone = file.member("zone").map(CaseValues::zone).orElse(ZoneId.of("UTC"));
    Instant start =
        file.member("start")
            .map(time -> CaseValues.time(time, zone))
            .orElse(USUAL_START.atZone(zone).toInstant());
    Map<String, Role> roles = new LinkedHashMap<>();
    Map<String, Principal.Settings> principals = new LinkedHashMap<>();
    file.member("principals")
        .map(Setting::members)
        .orElse(Map.of())
        .forEach(
            (name, entry) -> {
              entry.allowOnly("role", "groups");
              Role role =
                  CaseValues.choice(entry.required("role"), List.of(Role.values()), Role::code);
              // A principal's name has the form of a group's, and this is the public check of that
              // form.
              var unusedCheck =
                  entry.blame(() -> Principal.Settings.of(role).inGroups(List.of(name)));
              List<String> groups =
                  List.of(entry.member("groups").map(Setting::strings).orElse(new String[0]));
              roles.put(name, role);
              principals.put(name, entry.blame(() -> Principal.Settings.of(role).inGroups(groups)));
            });
    if (!roles.containsValue(Role.DECIDE)
        && roles.putIfAbsent(TemporaryDecider.USUAL_CALLER, Role.DECIDE) == null) {
      principals.put(TemporaryDecider.USUAL_CALLER, Principal.Settings.of(Role.DECIDE));
    }
    Map<String, CasesFile.Case> cases = new LinkedHashMap<>();
    long calls = 0;
    for (Setting entry : CaseValues.nonEmptyList(file.required("cases"), "case")) {
      entry.allowOnly("name", "steps");
      String name = CaseValues.text(entry.required("name"));
      StepReader reader = new StepReader(zone, start, roles);
      List<CasesFile.Step> steps =
          CaseValues.nonEmptyList(entry.required("steps"), "step").stream()
              .map(reader::read)
              .toList();
      calls += steps.stream().mapToLong(CasesFile.Step::repeat).sum();
      if (cases.put(name, new CasesFile.Case(name, steps)) != null) {
        throw entry.fault("there is already a case with the name " + quote(name));
      } else if (calls > MOST_CALLS) {
        throw entry.fault("with their repeats, the cases have more than " + MOST_CALLS + " steps");
      }
    }
    return new CasesFile(zone, start, principals, List.copyOf(cases.values()));
  }
}
