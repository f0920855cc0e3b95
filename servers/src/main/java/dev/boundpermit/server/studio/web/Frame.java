package dev.boundpermit.server.studio.web;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.page.Templates;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Renders a page inside the frame that all pages share, with the kill switch's state in it. */
public record Frame(Templates templates, Decider decider, boolean isReadOnly) {
  private static final int MOST_COUNTED = 100;

  private record Entry(String path, String label, Set<Role> roles) {}

  private static final List<Entry> NAVIGATION =
      List.of(
          new Entry("/overview", "Overview", Route.AUDITORS),
          new Entry("/approvals", "Approvals", Route.PEOPLE),
          new Entry("/decisions", "Decisions", Route.AUDITORS),
          new Entry("/rules", "Rules", Route.PEOPLE),
          new Entry("/drafts", "Drafts", Route.AUDITORS),
          new Entry("/versions", "Versions", Route.AUDITORS),
          new Entry("/principals", "Principals", Route.AUDITORS));

  String render(Reply.Page page, @Nullable Session session, String notice) {
    Map<String, @Nullable Object> frame = shared(session, Map.of());
    frame.putAll(
        JsonValues.members(
            "title", page.title(),
            "problem", page.problem(),
            "notice", page.problem() == null ? Notice.textOf(notice) : null,
            "content", templates.render(page.template(), shared(session, page.model())),
            "isReadOnly", isReadOnly,
            "status", session == null ? null : status(),
            "navigation",
                NAVIGATION.stream()
                    .filter(
                        entry ->
                            session != null && entry.roles().contains(session.principal().role()))
                    .map(
                        entry ->
                            JsonValues.members(
                                "path", entry.path(),
                                "label", entry.label(),
                                "isCurrent", entry.path().equals('/' + page.section()),
                                "isInbox", entry.path().equals("/approvals")))
                    .toList()));
    return templates.render("frame", frame);
  }

  String render(Reply.Fragment fragment, @Nullable Session session) {
    return templates.render(fragment.template(), shared(session, fragment.model()));
  }

  /** Returns what every page keeps up to date. */
  public Map<String, @Nullable Object> status() {
    try {
      int waiting = decider.approvals().countPending(MOST_COUNTED);
      boolean isOn = decider.killSwitch();
      return JsonValues.members(
          "switchState", isOn ? "on" : "off",
          "isStopped", isOn,
          "waiting",
              waiting == 0
                  ? ""
                  : waiting == MOST_COUNTED ? (MOST_COUNTED - 1) + "+" : "" + waiting);
    } catch (DeciderException e) {
      return JsonValues.members("switchState", "unknown", "isStopped", false, "waiting", "");
    }
  }

  private static Map<String, @Nullable Object> shared(
      @Nullable Session session, Map<String, @Nullable Object> model) {
    Role role = session == null ? null : session.principal().role();
    Map<String, @Nullable Object> all =
        JsonValues.members(
            "me",
            session == null ? null : session.principal().name(),
            "formToken",
            session == null ? "" : session.formToken(),
            "base",
            session == null ? "" : session.base(),
            "isAdmin",
            role == Role.ADMIN,
            "isAuditor",
            role != null && Route.AUDITORS.contains(role));
    all.putAll(model);
    return all;
  }
}
