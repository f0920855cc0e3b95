package dev.boundpermit.server.decider;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Lets each key run one write at a time that names a proposal. Such a write parses the whole
 * proposal while every other write waits, the kill switch's too, and a large one takes a good part
 * of a second.
 */
final class ProposalLocks {
  private final Map<String, Lock> byKey = new ConcurrentHashMap<>();

  <T> T oneAtATime(KeyHolder holder, Supplier<T> write) {
    Lock lock = byKey.computeIfAbsent(holder.name(), name -> new ReentrantLock(true));
    lock.lock();
    try {
      return write.get();
    } finally {
      lock.unlock();
    }
  }
}
