package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Check;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Notes what each check saw, when a decision is to be explained. Otherwise it does nothing. */
public final class CheckLog {
  static final CheckLog NONE = new CheckLog(false);

  /** A check that let the request go on, and what it saw. */
  public record Entry(Check check, String seen) {}

  private final boolean isKept;
  private final List<Entry> entries = new ArrayList<>();

  private CheckLog(boolean isKept) {
    this.isKept = isKept;
  }

  static CheckLog kept() {
    return new CheckLog(true);
  }

  void passed(Check check, Supplier<String> seen) {
    if (isKept) {
      entries.add(new Entry(check, seen.get()));
    }
  }

  List<Entry> entries() {
    return List.copyOf(entries);
  }
}
