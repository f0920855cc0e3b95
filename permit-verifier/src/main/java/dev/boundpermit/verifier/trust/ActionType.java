package dev.boundpermit.verifier.trust;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.TwinNames;
import dev.boundpermit.verifier.internal.action.MethodOverride;
import dev.boundpermit.verifier.internal.action.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A kind of action that the recipient offers: its route, and how its action is read. Immutable. */
public final class ActionType {
  /** How the body is read. */
  public enum Body {
    /** As a JSON object. */
    JSON,
    /** As {@code application/x-www-form-urlencoded} fields, each a string. */
    FORM,
    /** Not at all: a request that has a body is refused. */
    NONE
  }

  /** How a JSON number with a fraction or an exponent enters the action. */
  public enum Decimals {
    /** As a number: {@code 40.50} is digested as {@code 40.5}. */
    NUMBERS,
    /** As a string, which is what onedoor digests: {@code 40.50} becomes {@code "40.50"}. */
    STRINGS
  }

  private final String name;
  private final String route;
  private final Set<String> query;
  private final Body body;
  private final Decimals decimals;
  private final Duration maxLifetime;
  private final boolean mandateOptional;
  private final boolean allowTypeMember;

  private ActionType(Builder builder) {
    name = builder.name;
    route = builder.route;
    query = Set.copyOf(builder.query);
    body = builder.body;
    decimals = builder.decimals;
    maxLifetime = builder.maxLifetime;
    mandateOptional = builder.mandateOptional;
    allowTypeMember = builder.allowTypeMember;
  }

  /**
   * Starts a type.
   *
   * @param name as permits name it, such as {@code payments.transfer/1}
   * @param route such as {@code POST /v1/accounts/{account}/transfers}. Variables enter the action;
   *     literal parts compare with the raw path
   */
  public static Builder builder(String name, String route) {
    return new Builder(name, route);
  }

  /** Returns the name. */
  public String name() {
    return name;
  }

  /** Returns the method and the path's template. */
  public String route() {
    return route;
  }

  /** Returns the query parameters that a request may have. */
  public Set<String> query() {
    return query;
  }

  /** Returns how the body is read. */
  public Body body() {
    return body;
  }

  /** Returns how decimal numbers enter the action. */
  public Decimals decimals() {
    return decimals;
  }

  /** Returns the most that a permit's {@code exp} may be after its {@code iat}. */
  public Duration maxLifetime() {
    return maxLifetime;
  }

  /** Tells whether a permit may cite a mandate that nothing here evaluates. */
  public boolean mandateOptional() {
    return mandateOptional;
  }

  /** Tells whether the action's own {@code type} member may name this type. */
  public boolean allowTypeMember() {
    return allowTypeMember;
  }

  /** Collects a type's settings. A wrong one is an {@code IllegalArgumentException}. */
  public static final class Builder {
    /** Servers and frameworks commonly ignore the body of these. */
    private static final Set<String> METHODS_WITHOUT_BODY = Set.of("GET", "HEAD", "DELETE");

    private final String name;
    private final String route;
    private final Set<String> query = new HashSet<>();
    private final List<String> claimed = new ArrayList<>();
    private Body body;
    private Decimals decimals = Decimals.NUMBERS;
    private Duration maxLifetime = PermitFormat.DEFAULT_MAX_LIFETIME;
    private boolean mandateOptional;
    private boolean allowTypeMember;

    private Builder(String name, String route) {
      this.name = Names.nonEmpty("an action type's name", name);
      this.route = route;
      Route parsed = Route.parse(route);
      parsed.variables().forEach(this::claim);
      body = METHODS_WITHOUT_BODY.contains(parsed.method()) ? Body.NONE : Body.JSON;
    }

    /**
     * Adds query parameters, each optional, that enter the action. Any other is refused, and so is
     * a body that has one of these names.
     */
    @CanIgnoreReturnValue
    public Builder query(String... names) {
      for (String parameter : names) {
        MethodOverride.refuseParameter(Names.nonEmpty("a query parameter's name", parameter));
        claim(parameter);
        query.add(parameter);
      }
      return this;
    }

    /** Sets how the body is read. Default: none for GET, HEAD and DELETE, and otherwise JSON. */
    @CanIgnoreReturnValue
    public Builder body(Body body) {
      this.body = requireNonNull(body, "body");
      return this;
    }

    /** Sets how decimal numbers enter the action. Default: as numbers. */
    @CanIgnoreReturnValue
    public Builder decimals(Decimals decimals) {
      this.decimals = requireNonNull(decimals, "decimals");
      return this;
    }

    /** Sets the longest life of a permit, from a second to an hour. Default: 120 s. */
    @CanIgnoreReturnValue
    public Builder maxLifetime(Duration maxLifetime) {
      this.maxLifetime =
          PermitFormat.wholeSeconds(
              "the maximum lifetime", maxLifetime, 1, PermitFormat.HIGHEST_LIFETIME);
      return this;
    }

    /** Lets a permit through whose mandate nothing here evaluates. Default: false. */
    @CanIgnoreReturnValue
    public Builder mandateOptional(boolean mandateOptional) {
      this.mandateOptional = mandateOptional;
      return this;
    }

    /**
     * Allows an action whose own {@code type} member is the name of this type. Default: false.
     * onedoor lets that member choose the permit's type, so with this setting an agent that may
     * perform any one action can get a permit of this type.
     */
    @CanIgnoreReturnValue
    public Builder allowTypeMember(boolean allowTypeMember) {
      this.allowTypeMember = allowTypeMember;
      return this;
    }

    /** Returns the type. */
    public ActionType build() {
      return new ActionType(this);
    }

    private void claim(String member) {
      if (claimed.stream().anyMatch(earlier -> TwinNames.alike(earlier, member))) {
        throw new FormatException(
            "the name "
                + quote(member)
                + " is given twice among the path's variables and the query");
      }
      claimed.add(member);
    }
  }
}
