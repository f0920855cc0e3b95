package dev.boundpermit.system;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.LifecycleContext;
import net.jqwik.api.lifecycle.SkipExecutionHook;

/**
 * Skips a class of properties unless an environment variable is set. jqwik ignores JUnit's
 * conditions.
 */
@Retention(RetentionPolicy.RUNTIME)
@AddLifecycleHook(NeedsVariable.Check.class)
@interface NeedsVariable {
  String value();

  final class Check implements SkipExecutionHook {
    @Override
    public SkipResult shouldBeSkipped(LifecycleContext context) {
      String name = context.findAnnotation(NeedsVariable.class).orElseThrow().value();
      return System.getenv(name) == null
          ? SkipResult.skip(name + " is not set")
          : SkipResult.doNotSkip();
    }
  }
}
