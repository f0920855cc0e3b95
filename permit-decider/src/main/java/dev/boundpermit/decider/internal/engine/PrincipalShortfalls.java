package dev.boundpermit.decider.internal.engine;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.decider.Role;
import dev.boundpermit.decider.internal.ledger.PrincipalDirectory;
import dev.boundpermit.decider.internal.ledger.PrincipalRecord;
import dev.boundpermit.decider.internal.ledger.SecondAdminRule;
import dev.boundpermit.decider.internal.policy.ApprovalRule;
import dev.boundpermit.decider.internal.policy.Quorum;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import java.util.ArrayList;
import java.util.List;

/** Finds the callers, approvers and admins that the rules ask for, and that no principal is. */
public record PrincipalShortfalls(Rules rules, PrincipalDirectory principals) {
  public List<String> all() {
    List<String> notices = new ArrayList<>();
    List<PrincipalRecord> everyone = principals.all();
    for (Rule rule : rules.all()) {
      for (String caller : rule.callers()) {
        if (!caller.startsWith(BearerKey.UNNAMED)
            && everyone.stream()
                .noneMatch(
                    one ->
                        one.role() == Role.DECIDE
                            && (one.name().equals(caller)
                                || one.settings().groups().contains(caller)))) {
          notices.add(
              quote(rule.type())
                  + " lists the caller "
                  + caller
                  + ", and no principal with the role decide has that name or group");
        }
      }
      for (Quorum need : ApprovalRule.quorums(rule.approval())) {
        long able =
            everyone.stream()
                .filter(
                    one ->
                        one.role().mayApprove()
                            && (need.group() == null
                                || one.settings().groups().contains(need.group())))
                .count();
        if (able < need.count()) {
          notices.add(
              quote(rule.type())
                  + " may need "
                  + need.inWords()
                  + ", and "
                  + able
                  + (able == 1 ? " principal fits" : " principals fit"));
        }
      }
    }
    if (rules.needsSecondAdmin() && principals.admins() < SecondAdminRule.FEWEST_ADMINS) {
      notices.add(
          "the policies have second_admin, and there are fewer than two principals with the role admin; until there are two, anyone who can write to the database can add one");
    }
    return notices;
  }
}
