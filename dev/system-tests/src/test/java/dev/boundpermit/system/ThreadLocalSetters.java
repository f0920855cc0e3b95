package dev.boundpermit.system;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Stands in for standard output under {@code jdk.traceVirtualThreadLocals}, where a virtual thread
 * that sets a thread local prints itself and its stack. Printed stacks run into each other, so this
 * looks at the thread's own.
 */
final class ThreadLocalSetters extends PrintStream {
  private final Set<String> classes = new ConcurrentSkipListSet<>();

  ThreadLocalSetters() {
    super(OutputStream.nullOutputStream());
  }

  @Override
  public void println(Object thread) {
    StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getClassName)
                    .dropWhile(name -> !name.equals(ThreadLocal.class.getName()))
                    .dropWhile(name -> name.equals(ThreadLocal.class.getName()))
                    .findFirst())
        .ifPresent(classes::add);
  }

  Set<String> classes() {
    return classes;
  }
}
