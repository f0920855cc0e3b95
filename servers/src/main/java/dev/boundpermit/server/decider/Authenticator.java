package dev.boundpermit.server.decider;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Principals;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.body.RequestHeads;
import dev.boundpermit.server.log.RequestLogEntry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.eclipse.jetty.server.Request;

/**
 * Finds out who calls, before their body is read.
 *
 * <p>A principal's key that this node has seen costs no query here, because the call checks it
 * again when it runs. Any other key that could be a principal's is looked up in the queue of
 * callers with no key, so that guessing keys takes nothing from anyone who has one.
 */
record Authenticator(BearerKeys fromEnvironment, Principals principals, Capacity capacity) {
  private static final String LOOKUPS = "keys that this node has not seen";

  /** Returns the caller if it has one of the roles, and otherwise fails with a {@link Problem}. */
  CompletableFuture<KeyHolder> require(List<Role> roles, Request request) {
    RequestLogEntry log = RequestLogEntry.of(request);
    List<String> fields = request.getHeaders().getValuesList("Authorization");
    String[] words = fields.size() == 1 ? fields.get(0).strip().split(" +", 2) : new String[0];
    if (words.length != 2 || !Text.lowerAscii(words[0]).equals("bearer")) {
      log.reason("no-key");
      throw new Problem(
          401,
          "give one Authorization field: Bearer and a key",
          Map.of("WWW-Authenticate", "Bearer"));
    }
    String key = words[1];
    Optional<KeyHolder> known =
        fromEnvironment
            .find(key)
            .or(
                () ->
                    principals
                        .lastSeenWith(key)
                        .filter(principal -> roles.contains(principal.role()))
                        .map(principal -> KeyHolder.of(principal, key)));
    if (known.isPresent() || !Principals.couldBeKey(key)) {
      return CompletableFuture.completedFuture(allowed(known, roles, log));
    }
    var head = capacity.hold(null, LOOKUPS, RequestHeads.cost(request));
    return capacity
        .queueFor(null, false)
        .submit(LOOKUPS, 0, request.getComponents().getExecutor(), () -> current(key))
        .whenComplete((found, failure) -> head.close())
        .thenApply(found -> allowed(found, roles, log));
  }

  /**
   * Returns a caller as the database has it now, for a call that only reads. One that writes is
   * checked in its own transaction.
   */
  KeyHolder again(KeyHolder holder, List<Role> roles, RequestLogEntry log) {
    return holder.principalKey() == null
        ? holder
        : allowed(current(holder.principalKey()), roles, log);
  }

  private Optional<KeyHolder> current(String key) {
    return principals.authenticate(key).map(principal -> KeyHolder.of(principal, key));
  }

  private static KeyHolder allowed(
      Optional<KeyHolder> found, List<Role> roles, RequestLogEntry log) {
    found.ifPresent(holder -> log.caller(holder.name()));
    if (found.isPresent() && roles.contains(found.get().role())) {
      return found.get();
    }
    // The operator learns whether the key exists, and the caller does not.
    log.reason(found.isPresent() ? "wrong-role" : "unknown-key");
    throw new Problem(
        403,
        "the key is unknown, or does not have the role "
            + roles.stream().map(Role::code).collect(Collectors.joining(" or ")));
  }
}
