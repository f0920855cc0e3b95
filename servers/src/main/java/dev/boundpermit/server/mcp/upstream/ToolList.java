package dev.boundpermit.server.mcp.upstream;

import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All the tools of a server, from every page of its list.
 *
 * @param lastPage the server's answer for the last page, or its error
 * @param byName each name with its tools, which are several if the server repeats the name
 */
public record ToolList(Message lastPage, Map<String, List<Map<String, @Nullable Object>>> byName) {
  private static final int MOST_PAGES = 1000;
  private static final int MOST_TOOLS = 10_000;

  /** These are not shown to a model, and differ between versions of the protocol or are large. */
  private static final Set<String> NOT_PINNED = Set.of("_meta", "execution", "icons");

  /** Asks the server for each page in turn, with these parameters and the page's cursor. */
  public static ToolList fetch(
      ServerConnection server, Map<String, @Nullable Object> params, Duration timeout)
      throws NoAnswerException {
    Map<String, List<Map<String, @Nullable Object>>> byName = new LinkedHashMap<>();
    Map<String, @Nullable Object> next = params;
    int count = 0;
    for (int pages = 0; pages < MOST_PAGES && count <= MOST_TOOLS; pages++) {
      Message page = server.ask("tools/list", next, timeout);
      if (page.isError()) {
        return new ToolList(page, Map.of());
      }
      if (!(page.result().get("tools") instanceof List<?> tools)) {
        throw NoAnswerException.inDoubt("the server's answer to tools/list has no list of tools");
      }
      count += tools.size();
      for (Object tool : tools) {
        if (Json.at(tool, "name") instanceof String name) {
          byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(Json.object(tool));
        }
      }
      if (!(page.result().get("nextCursor") instanceof String cursor)) {
        return new ToolList(page, byName);
      }
      next = Json.with(params, "cursor", cursor);
    }
    throw NoAnswerException.inDoubt(
        "the server lists more than " + MOST_PAGES + " pages or " + MOST_TOOLS + " tools");
  }

  public List<Map<String, @Nullable Object>> named(String name) {
    return byName.getOrDefault(name, List.of());
  }

  /**
   * Returns the part of a tool that a policy pins, as canonical JSON. It is empty unless the list
   * gives the name exactly one definition, and that can be written so.
   */
  public Optional<String> definition(String name) {
    try {
      List<String> distinct =
          named(name).stream().map(ToolList::pinned).map(CanonicalJson::write).distinct().toList();
      return distinct.size() == 1 ? Optional.of(distinct.get(0)) : Optional.empty();
    } catch (FormatException hasNoCanonicalForm) {
      return Optional.empty();
    }
  }

  /** Returns the part of a tool that a policy pins. */
  public static Map<String, @Nullable Object> pinned(Map<String, @Nullable Object> tool) {
    return Json.only(tool, name -> !NOT_PINNED.contains(name));
  }
}
