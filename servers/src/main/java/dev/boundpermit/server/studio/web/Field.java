package dev.boundpermit.server.studio.web;

import com.samskivert.mustache.Escapers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One control of a form, with its label, its hint and its error.
 *
 * @param type that of an {@code input}, or {@code textarea} or {@code select}
 */
public record Field(
    String type,
    String name,
    String label,
    String value,
    String hint,
    String error,
    List<Option> options) {
  /** One choice of a list. */
  public record Option(String value, String label, boolean isSelected) {}

  public static Field of(String type, String name, String label, Map<String, String> values) {
    return new Field(type, name, label, values.getOrDefault(name, ""), "", "", List.of());
  }

  public static Field text(String name, String label, Map<String, String> values) {
    return of("text", name, label, values);
  }

  /** Takes each choice's value and its label, in order. */
  public static Field select(
      String name, String label, Map<String, String> values, Map<String, String> choices) {
    String value = values.getOrDefault(name, "");
    Map<String, String> all = new LinkedHashMap<>(choices);
    if (!value.isEmpty()) {
      all.putIfAbsent(value, value);
    }
    List<Option> options =
        all.entrySet().stream()
            .map(one -> new Option(one.getKey(), one.getValue(), one.getKey().equals(value)))
            .toList();
    return new Field("select", name, label, value, "", "", options);
  }

  public static Map<String, String> choices(String... valuesAndLabels) {
    Map<String, String> choices = new LinkedHashMap<>();
    for (int i = 0; i < valuesAndLabels.length; i += 2) {
      choices.put(valuesAndLabels[i], valuesAndLabels[i + 1]);
    }
    return choices;
  }

  public Field hint(String text) {
    return new Field(type, name, label, value, text, error, options);
  }

  /** Takes its error from those of the whole form, by its name. */
  public Field errors(Map<String, String> errors) {
    return new Field(type, name, label, value, hint, errors.getOrDefault(name, ""), options);
  }

  public boolean isSelect() {
    return type.equals("select");
  }

  public boolean isTextarea() {
    return type.equals("textarea");
  }

  public boolean isCheckbox() {
    return type.equals("checkbox");
  }

  public boolean isInput() {
    return !isSelect() && !isTextarea() && !isCheckbox();
  }

  /** Returns the value as markup that gives back exactly what was typed. */
  public String escapedValue() {
    return Escapers.HTML.escape(value);
  }
}
