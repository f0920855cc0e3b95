package dev.boundpermit.verifier.trust;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.http.CloseRequest;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.TwinNames;
import dev.boundpermit.verifier.internal.action.ContentFields;
import dev.boundpermit.verifier.internal.action.ListedHeaders;
import dev.boundpermit.verifier.internal.action.MethodOverride;
import dev.boundpermit.verifier.internal.action.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A kind of action that the recipient offers: its route, and how its action is read. Immutable. */
public final class ActionType {
  /** How the body is read. */
  public enum Body {
    /** As a JSON object. */
    JSON,
    /** As {@code application/x-www-form-urlencoded} fields, each a string. */
    FORM,
    /** Not at all: a request that has a body is refused. */
    NONE,
    /**
     * As any JSON value, such as an array or a JSON Patch, which becomes the member {@code body}.
     */
    VALUE,
    /**
     * As any content, such as an upload. The member {@code body} has its {@code content_type},
     * {@code sha256} and {@code size}.
     */
    BYTES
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
  private final Set<String> queryLists;
  private final Set<String> headers;
  private final Set<String> bodyRepeats;
  private final @Nullable String contentType;
  private final Set<Integer> nothingDone;
  private final boolean readOnly;
  private final Body body;
  private final Decimals decimals;
  private final Duration maxLifetime;
  private final boolean mandateOptional;
  private final boolean allowTypeMember;

  private ActionType(Builder builder) {
    name = builder.name;
    route = builder.route;
    query = Set.copyOf(builder.query);
    queryLists = Set.copyOf(builder.queryLists);
    headers = Set.copyOf(builder.headers);
    bodyRepeats = Set.copyOf(builder.bodyRepeats);
    contentType = builder.contentType;
    nothingDone = Set.copyOf(builder.nothingDone);
    readOnly = builder.readOnly;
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
   * @param route such as {@code POST /v1/accounts/{account}/transfers}. Variables enter the action,
   *     and may have text after them, as in {@code {id}:cancel}. Literal parts, and a last slash,
   *     compare with the raw path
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

  /** Returns the query parameters that a request may repeat. */
  public Set<String> queryLists() {
    return queryLists;
  }

  /** Returns the lower-case names of the header fields that enter the action. */
  public Set<String> headers() {
    return headers;
  }

  /** Returns the path variables that the body must repeat. */
  public Set<String> bodyRepeats() {
    return bodyRepeats;
  }

  /** Returns the one media type that a JSON body must have, if the type names one. */
  public Optional<String> contentType() {
    return Optional.ofNullable(contentType);
  }

  /** Returns the statuses that, for this type, mean that nothing was done. */
  public Set<Integer> nothingDone() {
    return nothingDone;
  }

  /** Tells whether the type changes nothing, so that its records never need an operator. */
  public boolean readOnly() {
    return readOnly;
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

  static boolean readsByDefault(Route route) {
    return route.method().equals("GET") || route.method().equals("HEAD");
  }

  /** Collects a type's settings. A wrong one is an {@code IllegalArgumentException}. */
  public static final class Builder {
    /** Servers and frameworks commonly ignore the body of these. */
    private static final Set<String> METHODS_WITHOUT_BODY = Set.of("GET", "HEAD", "DELETE");

    private final String name;
    private final String route;
    private final Set<String> query = new HashSet<>();
    private final Set<String> queryLists = new HashSet<>();
    private final Set<String> headers = new HashSet<>();
    private final Set<String> bodyRepeats = new HashSet<>();
    private final Set<Integer> nothingDone = new HashSet<>();
    private final List<String> variables;
    private final List<String> claimed = new ArrayList<>();
    private @Nullable String contentType;
    private boolean readOnly;
    private Body body;
    private Decimals decimals = Decimals.NUMBERS;
    private Duration maxLifetime = PermitFormat.DEFAULT_MAX_LIFETIME;
    private boolean mandateOptional;
    private boolean allowTypeMember;

    private Builder(String name, String route) {
      this.name = Names.nonEmpty("an action type's name", name);
      this.route = route;
      Route parsed = Route.parse(route);
      if (CloseRequest.matches(parsed.method(), route)) {
        throw new FormatException("the route " + quote(route) + " is reserved for closing permits");
      }
      variables = parsed.variables();
      variables.forEach(this::claim);
      readOnly = readsByDefault(parsed);
      body = METHODS_WITHOUT_BODY.contains(parsed.method()) ? Body.NONE : Body.JSON;
    }

    /**
     * Adds query parameters, each optional, that enter the action. Any other is refused, and so is
     * a body that has one of these names.
     */
    @CanIgnoreReturnValue
    public Builder query(String... names) {
      addParameters(names, query);
      return this;
    }

    /**
     * Adds query parameters that a request may repeat. Each enters the action as an array of
     * strings, in the order sent.
     */
    @CanIgnoreReturnValue
    public Builder queryLists(String... names) {
      addParameters(names, queryLists);
      return this;
    }

    /**
     * Adds header fields, each optional, that enter the action under their lower-case names. A
     * field that a proxy removes or rewrites, such as {@code Host}, cannot be one.
     */
    @CanIgnoreReturnValue
    public Builder headers(String... names) {
      for (String header : names) {
        String lower = ListedHeaders.listable(header);
        claim(lower);
        headers.add(lower);
      }
      return this;
    }

    /**
     * Adds path variables that the body must repeat, as the same string or as an integer with the
     * same digits. The action has the body's value.
     */
    @CanIgnoreReturnValue
    public Builder bodyRepeats(String... names) {
      for (String variable : names) {
        if (!variables.contains(variable)) {
          throw new FormatException(quote(variable) + " is not a variable of the route " + route);
        }
        bodyRepeats.add(variable);
      }
      return this;
    }

    /**
     * Sets the one media type that a JSON body must have, such as {@code
     * application/json-patch+json}. Default: {@code application/json}, or any that ends in {@code
     * +json}.
     */
    @CanIgnoreReturnValue
    public Builder contentType(String mediaType) {
      contentType = ContentFields.requireJsonType(mediaType);
      return this;
    }

    /** Adds statuses that the application sends for this type only when it has done nothing. */
    @CanIgnoreReturnValue
    public Builder nothingDone(int... statuses) {
      for (int status : statuses) {
        if (status < 200 || status > 599) {
          throw new FormatException("a status is from 200 to 599, not " + status);
        }
        nothingDone.add(status);
      }
      return this;
    }

    /**
     * Says whether the type changes nothing. Its records then never need an operator, whatever the
     * answer was, and are purged in time. Default: true for GET and HEAD.
     */
    @CanIgnoreReturnValue
    public Builder readOnly(boolean readOnly) {
      this.readOnly = readOnly;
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
      if (!bodyRepeats.isEmpty() && body != Body.JSON && body != Body.FORM) {
        throw new FormatException("body_repeats needs body: json or body: form");
      } else if (contentType != null && body != Body.JSON && body != Body.VALUE) {
        throw new FormatException("content_type needs body: json or body: value");
      } else if ((body == Body.VALUE || body == Body.BYTES) && isClaimed("body")) {
        throw new FormatException(
            "the body enters the action under the name body, so no variable, parameter or header"
                + " may have that name");
      }
      return new ActionType(this);
    }

    private void addParameters(String[] names, Set<String> parameters) {
      for (String parameter : names) {
        MethodOverride.refuseParameter(Names.nonEmpty("a query parameter's name", parameter));
        claim(parameter);
        parameters.add(parameter);
      }
    }

    private boolean isClaimed(String member) {
      return claimed.stream().anyMatch(earlier -> TwinNames.alike(earlier, member));
    }

    private void claim(String member) {
      if (isClaimed(member)) {
        throw new FormatException(
            "the name "
                + quote(member)
                + " is given twice among the path's variables, the query and the headers");
      }
      claimed.add(member);
    }
  }
}
