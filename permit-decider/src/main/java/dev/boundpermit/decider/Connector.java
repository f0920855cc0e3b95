package dev.boundpermit.decider;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out one type of action for an {@link ActionExecutor}, in this process. */
@FunctionalInterface
public interface Connector {
  /**
   * Acts, and returns a result for the ledger. Whatever it throws counts as a failure that may have
   * had an effect. It runs on a thread of its own, which is interrupted at the timeout.
   */
  Map<String, ? extends @Nullable Object> act(ActionRequest request) throws Exception;
}
