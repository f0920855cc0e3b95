package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.decider.Actor;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The contents of an {@code Actor}: who answers a proposal or administers the decider.
 *
 * @param credential null unless it is a principal who acts now
 */
public record ActorIdentity(Actor.Kind kind, String name, @Nullable Credential credential) {
  public static ActorIdentity named(String name) {
    return new ActorIdentity(Actor.Kind.NAMED, name, null);
  }

  /** Returns who wrote a row. */
  public static ActorIdentity recorded(LedgerRow row) {
    return new ActorIdentity(
        row.optional("by_kind")
            .map(code -> EnumCodes.constant(Actor.Kind.class, code))
            .orElse(Actor.Kind.NAMED),
        row.string("by"),
        null);
  }

  public boolean isPrincipal() {
    return kind == Actor.Kind.PRINCIPAL;
  }

  /** Returns a row's members, with those that say who wrote it. */
  public Map<String, @Nullable Object> with(Map<String, @Nullable Object> members) {
    members.put("by", name);
    members.put("by_kind", kind == Actor.Kind.NAMED ? null : EnumCodes.code(kind));
    return members;
  }
}
