package dev.boundpermit.decider;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.engine.ArgumentChecks;
import dev.boundpermit.decider.internal.engine.CallerIdentity;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.Credential;
import dev.boundpermit.decider.internal.ledger.PrincipalRecord;
import dev.boundpermit.decider.internal.ledger.PrincipalSettings;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An agent or a person, with a name that outlives its keys, as it was when it was read. Immutable.
 */
public final class Principal {
  /** What a principal may do. Immutable. */
  public static final class Settings {
    private static final int MOST_IN_A_LIST = 100;

    final PrincipalSettings data;

    private Settings(PrincipalSettings data) {
      if (data.role() != Role.DECIDE && !data.thumbprints().isEmpty()) {
        throw new FormatException(
            "only a principal with the role decide gets permits, so no other can have a presenter's key");
      } else if (Math.max(data.groups().size(), data.thumbprints().size()) > MOST_IN_A_LIST) {
        throw new FormatException(
            "a principal has at most " + MOST_IN_A_LIST + " groups, and as many presenter's keys");
      }
      this.data = data;
    }

    /** Returns settings with this role, no group and no presenter's key. */
    public static Settings of(Role role) {
      return new Settings(
          new PrincipalSettings(requireNonNull(role, "role"), new TreeSet<>(), new TreeSet<>()));
    }

    /**
     * Returns a copy with just these groups, which policies name in {@code callers} and {@code
     * from}.
     */
    public Settings inGroups(Collection<String> groups) {
      return new Settings(
          new PrincipalSettings(
              data.role(), sorted(groups, Principals::checkedName), data.thumbprints()));
    }

    /**
     * Returns a copy for an agent whose permits can be bound only to the keys with these
     * thumbprints. With none, each request names its key.
     */
    public Settings tiedTo(Collection<String> thumbprints) {
      return new Settings(
          new PrincipalSettings(
              data.role(), data.groups(), sorted(thumbprints, ArgumentChecks::thumbprint)));
    }

    private static SortedSet<String> sorted(Collection<String> texts, UnaryOperator<String> check) {
      return texts.stream().map(check).collect(Collectors.toCollection(TreeSet::new));
    }
  }

  private final PrincipalRecord data;
  private final List<PrincipalRecord.Key> keys;
  private final Credential credential;

  Principal(PrincipalRecord data, List<PrincipalRecord.Key> keys, @Nullable String keyHash) {
    this.data = data;
    this.keys = keys;
    this.credential = new Credential(data.added(), keyHash);
  }

  /** Returns its name. For an agent, it is also the subject of its permits. */
  public String name() {
    return data.name();
  }

  /** Returns what it may do. */
  public Role role() {
    return data.role();
  }

  /** Returns its groups, sorted. */
  public List<String> groups() {
    return List.copyOf(data.settings().groups());
  }

  /** Returns the thumbprints of the keys that its permits are tied to, if they are. */
  public List<String> presenterThumbprints() {
    return List.copyOf(data.settings().thumbprints());
  }

  /** Returns when each of its earlier bearer keys stops working. The newest key has no end. */
  public List<Instant> earlierKeysExpire() {
    return keys.stream().flatMap(key -> Stream.ofNullable(key.expiresAt())).toList();
  }

  /**
   * Returns it as a caller. Each call checks again that it exists with the role {@code decide}, and
   * that the key by which it was found, if any, still works.
   */
  public Caller caller() {
    return new Caller(CallerIdentity.of(data, credential));
  }

  /**
   * Returns a text by which {@link Principals#resume} finds it again, as for a session. It is no
   * secret and proves nothing, so keep it where nobody can change it.
   */
  public String reference() {
    return name() + ' ' + credential.added() + ' ' + Objects.toString(credential.keyHash(), "");
  }

  /** Returns it as an approver or an admin. Each call checks it again, as for {@link #caller}. */
  public Actor actor() {
    return new Actor(new ActorIdentity(Actor.Kind.PRINCIPAL, name(), credential));
  }

  @Override
  public String toString() {
    return "Principal[" + name() + ' ' + role().code() + ']';
  }
}
