package dev.boundpermit.server.decider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Role;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The keys from the environment, which are not principals'. No key is kept, only its hash, and no
 * message shows one.
 */
public final class BearerKeys {
  public static final String DECIDE = "PERMIT_DECIDE_KEYS";
  public static final String ADMIN = "PERMIT_ADMIN_KEYS";

  private static final String GATEWAY = "gateway";

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Known(byte[] hash, KeyHolder holder) {}

  private final List<Known> known = new ArrayList<>();

  /**
   * Reads two lists with commas. A decide key may be followed by the word gateway, or by a
   * presenter's id and thumbprints, with spaces between.
   *
   * @param names gives a key's holder a name for the ledger
   */
  public BearerKeys(String decide, String admin, UnaryOperator<String> names) {
    read(DECIDE, decide, Role.DECIDE, names);

    read(ADMIN, admin, Role.ADMIN, names);
  }

  public boolean hasDecideKey() {
    return known.stream().anyMatch(one -> one.holder().role() == Role.DECIDE);
  }

  /** Compares with every key, and each in constant time. */
  Optional<KeyHolder> find(String key) {
    byte[] hash = Digests.sha256(key.getBytes(UTF_8));
    KeyHolder found = null;
    for (Known one : known) {
      found = MessageDigest.isEqual(one.hash(), hash) ? one.holder() : found;
    }
    return Optional.ofNullable(found);
  }

  private void read(String variable, String list, Role role, UnaryOperator<String> names) {
    String[] entries = list.split(",", -1);
    for (int i = 0; i < entries.length; i++) {
      try {
        if (!entries[i].isBlank()) {
          add(List.of(entries[i].strip().split("\\s+", -1)), role, names);
        }
      } catch (FormatException e) {
        throw e.at(variable + ", entry " + (i + 1));
      }
    }
  }

  private void add(List<String> words, Role role, UnaryOperator<String> names) {
    String key = words.get(0);
    Optional<KeyHolder> earlier = find(key);
    if (earlier.isPresent()) {
      throw new FormatException(
          earlier.get().role() == role
              ? "the key is given twice"
              : "the key is in " + DECIDE + " too, and a key has one role");
    } else if (!key.matches("[!-~]+")) {
      throw new FormatException("a key is printable ASCII");
    } else if (words.size() > 1
        && (role == Role.ADMIN || (words.size() == 2 && !words.get(1).equals(GATEWAY)))) {
      throw new FormatException(
          "keys are separated by commas; a decide key alone may go on as KEY gateway, or as KEY PRESENTER THUMBPRINT...");
    }
    String name = names.apply(key);
    Caller caller =
        switch (words.size()) {
          case 1 -> Caller.named(name);
          case 2 -> Caller.named(name).asGateway();
          default -> Caller.named(name).tiedTo(words.get(1), words.subList(2, words.size()));
        };
    known.add(
        new Known(
            Digests.sha256(key.getBytes(UTF_8)),
            new KeyHolder(
                role,
                caller,
                role == Role.ADMIN ? Actor.adminKey(name) : Actor.named(name),
                null)));
  }
}
