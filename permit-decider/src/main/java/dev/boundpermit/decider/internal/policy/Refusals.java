package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Collects what is wrong with a policy file, so that one run shows all of it. */
final class Refusals {
  private final Set<String> messages = new LinkedHashSet<>();
  private int unreadable;

  /** Adds a fault that keeps the policies from being read. */
  void add(FormatException fault) {
    unreadable++;
    addIneffective(fault);
  }

  /**
   * Adds a rule that can be read, and would not do what it says. A stored version that has one
   * still opens for its history, but it decides nothing.
   */
  void addIneffective(FormatException fault) {
    messages.add(Objects.toString(fault.getMessage()));
  }

  void allowOnly(Setting mapping, String... names) {
    mapping.unknown(names).forEach(this::add);
  }

  /** Returns what is read, or else keeps the fault. */
  <T> Optional<T> attempt(Supplier<T> reading) {
    try {
      return Optional.of(reading.get());
    } catch (FormatException e) {
      add(e);
      return Optional.empty();
    }
  }

  /** Reads a member that may be left out. */
  <T> Optional<T> read(Setting mapping, String name, Function<Setting, T> reader) {
    return mapping.member(name).flatMap(member -> attempt(() -> reader.apply(member)));
  }

  /** Reads a list that may be left out. Each value counts once. */
  <T> List<T> list(Setting mapping, String name, Function<Setting, T> reader) {
    return read(mapping, name, Setting::elements).orElse(List.of()).stream()
        .flatMap(element -> attempt(() -> reader.apply(element)).stream())
        .distinct()
        .toList();
  }

  /** Returns how many faults keep the policies from being read. */
  int unreadable() {
    return unreadable;
  }

  List<String> messages() {
    return List.copyOf(messages);
  }
}
