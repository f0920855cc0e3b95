package dev.boundpermit.server.studio.web;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.DeciderException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a route answers. */
public sealed interface Reply {
  /**
   * A template inside the Studio's frame.
   *
   * @param section the entry of the navigation that it belongs to
   * @param problem what has gone wrong, to be shown first
   */
  record Page(
      int status,
      String section,
      String title,
      String template,
      Map<String, @Nullable Object> model,
      @Nullable String problem)
      implements Reply {
    public Page withProblem(int status, String message) {
      return new Page(status, section, title, template, model, message);
    }

    /** Throws a failure of the database again, since the call may then have been recorded. */
    public Page withRefusal(String consequence, DeciderException refusal) {
      if (refusal.kind() == DeciderException.Kind.UNAVAILABLE) {
        throw refusal;
      }
      return withProblem(
          Problem.statusOf(refusal), consequence + ' ' + Problem.sentence(refusal.getMessage()));
    }
  }

  /** A template by itself, which a page's script asks for. */
  record Fragment(String template, Map<String, @Nullable Object> model) implements Reply {}

  /** Sends the browser on, and sets these cookies. */
  record Redirect(String location, List<String> cookies) implements Reply {}

  /** Any other text, with its own header fields. */
  record Document(Map<String, String> fields, String text) implements Reply {}

  static Page page(
      String section, String title, String template, @Nullable Object... namesAndValues) {
    return new Page(200, section, title, template, JsonValues.members(namesAndValues), null);
  }

  static Reply redirect(String location) {
    return new Redirect(location, List.of());
  }

  /** Goes to a page that first says what was done. */
  static Reply redirect(String location, Notice notice) {
    return redirect(
        location + (location.contains("?") ? '&' : '?') + Notice.PARAMETER + '=' + notice.code());
  }

  static Reply download(String fileName, String mediaType, String text) {
    return new Document(
        Map.of(
            "Content-Type",
            mediaType,
            "Content-Disposition",
            "attachment; filename=\"" + fileName + '"'),
        text);
  }
}
