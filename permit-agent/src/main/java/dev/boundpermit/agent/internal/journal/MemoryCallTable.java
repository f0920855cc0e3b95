package dev.boundpermit.agent.internal.journal;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Keeps calls for as long as the process lives. */
public final class MemoryCallTable implements CallTable, CallTable.Rows {
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<String, CallRow> all = new HashMap<>();
  private final Map<List<String>, String> keys = new HashMap<>();
  private final Map<List<String>, Set<String>> fingerprints = new HashMap<>();
  private final Set<String> owed = new HashSet<>();

  @Override
  public <T> T transaction(Work<T> work) {
    lock.lock();
    try {
      return work.on(this);
    } catch (SQLException e) {
      throw new AssertionError("memory has no SQL", e);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public <T> T read(Work<T> work) {
    return transaction(work);
  }

  @Override
  public Optional<CallRow> byId(String id) {
    return Optional.ofNullable(all.get(id));
  }

  @Override
  public Optional<CallRow> byKey(String scope, String key) {
    return Optional.ofNullable(keys.get(List.of(scope, key))).flatMap(this::byId);
  }

  @Override
  public Optional<CallRow> byFingerprint(String scope, String fingerprint) {
    return fingerprints.getOrDefault(List.of(scope, fingerprint), Set.of()).stream()
        .findFirst()
        .flatMap(this::byId);
  }

  @Override
  public Map<String, String> owners(String scope) {
    Map<String, String> owners = new HashMap<>();
    for (CallRow row : all.values()) {
      if (row.owner() != null && row.scope().equals(scope)) {
        owners.put(row.id(), row.owner());
      }
    }
    return owners;
  }

  @Override
  public List<String> due(String scope, Instant now, int most) {
    return all.values().stream()
        .filter(
            row -> row.owner() == null && hasCome(row.dueAt(), now) && row.scope().equals(scope))
        .sorted(Comparator.comparing(row -> requireNonNull(row.dueAt())))
        .limit(most)
        .map(CallRow::id)
        .toList();
  }

  @Override
  public void add(CallRow row) {
    all.put(row.id(), row);
    if (row.key() != null) {
      keys.put(List.of(row.scope(), row.key()), row.id());
    }
    if (row.repeatedBy() != null) {
      fingerprints
          .computeIfAbsent(List.of(row.scope(), row.repeatedBy()), none -> new LinkedHashSet<>())
          .add(row.id());
    }
  }

  @Override
  public boolean replace(CallRow row, @Nullable String owner) {
    boolean isOwned = remove(row.id(), owner);
    if (isOwned) {
      add(row);
    }
    return isOwned;
  }

  @Override
  public void setOwed(String id, boolean isOwed) {
    if (isOwed) {
      owed.add(id);
    } else {
      owed.remove(id);
    }
  }

  @Override
  public boolean isOwed(String id) {
    return owed.contains(id);
  }

  @Override
  public void delete(String id, @Nullable String owner) {
    if (remove(id, owner)) {
      owed.remove(id);
    }
  }

  private boolean remove(String id, @Nullable String owner) {
    CallRow row = all.get(id);
    if (row == null || !Objects.equals(row.owner(), owner)) {
      return false;
    }
    all.remove(id);
    if (row.key() != null) {
      keys.remove(List.of(row.scope(), row.key()));
    }
    if (row.repeatedBy() != null) {
      fingerprints.computeIfPresent(
          List.of(row.scope(), row.repeatedBy()),
          (fingerprint, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids);
    }
    return true;
  }

  @Override
  public boolean deleteExpired(Instant now) {
    all.values().stream()
        .filter(row -> hasCome(row.expiresAt(), now))
        .toList()
        .forEach(row -> delete(row.id(), null));
    return false;
  }

  private static boolean hasCome(@Nullable Instant time, Instant now) {
    return time != null && !time.isAfter(now);
  }

  @Override
  public void close() {}
}
