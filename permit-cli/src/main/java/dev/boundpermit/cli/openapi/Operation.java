package dev.boundpermit.cli.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import dev.boundpermit.core.internal.text.Text;

/**
 * One method on one path of the file.
 *
 * @param name the name of its policy, which no other operation has
 * @param written its path as the file has it
 * @param path that path, after the server's
 * @param item the path's own object, whose parameters apply too
 */
record Operation(
    String name,
    String method,
    String written,
    PathTemplate path,
    JsonNode item,
    JsonNode node,
    Notes notes) {
  String type() {
    return name + "/1";
  }

  boolean isRead() {
    return method.equals("GET") || method.equals("HEAD");
  }

  /** Names it for a person. */
  String title() {
    return name + " (" + method + ' ' + Text.shorten(written) + ')';
  }
}
