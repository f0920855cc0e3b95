package dev.boundpermit.cli.openapi;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.cli.openapi.Member.Spelling;
import dev.boundpermit.cli.openapi.Schema.Kind;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.TwinNames;
import dev.boundpermit.core.internal.text.YamlSlips;
import dev.boundpermit.verifier.internal.action.FormFields;
import dev.boundpermit.verifier.internal.action.MethodOverride;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.ActionType.Body;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fits an operation's path, query, headers and body into the one object that an action is. Where
 * two names clash, a path's variable is renamed, since no request spells its name. Otherwise the
 * optional one of the two is refused.
 */
final class LayoutBuilder {
  private static final int LONGEST_NAME = 200;
  private static final String BODY = "body";

  private final Operation operation;
  private final Notes notes;
  private final ParameterReader parameters;
  private final List<Member> members = new ArrayList<>();
  private final Set<String> bodyNames;
  private final Set<String> repeated = new LinkedHashSet<>();
  private RequestBody body;

  private LayoutBuilder(Specification specification, SchemaReader schemas, Operation operation) {
    this.operation = operation;
    notes = operation.notes();
    parameters = new ParameterReader(specification, schemas, operation);
    body = RequestBody.read(specification, schemas, operation);
    bodyNames = new LinkedHashSet<>(body.names());
  }

  /** Throws a {@link FormatException} with the reason if the operation cannot be expressed. */
  static Layout build(Specification specification, SchemaReader schemas, Operation operation) {
    String fault = operation.path().fault();
    if (fault != null) {
      throw new FormatException(fault);
    } else if (!operation.node().isObject() || operation.node().has("$ref")) {
      throw new FormatException(
          "it is not an operation's object; OpenAPI allows no $ref in its place");
    }
    return new LayoutBuilder(specification, schemas, operation).build();
  }

  private Layout build() {
    checkBodyNames();
    findRepeatedVariables();
    parameters.headers.forEach(this::addHeader);
    List<Member> query = new ArrayList<>(parameters.query);
    query.sort(Comparator.comparing(parameter -> !parameter.required()));
    query.removeIf(parameter -> !addToQuery(parameter));
    List<String> variables = new ArrayList<>();
    operation
        .path()
        .variables()
        .forEach(variable -> variables.add(addVariable(variable, variables)));
    ActionType.Builder type =
        ActionType.builder(
                operation.type(),
                operation.method()
                    + ' '
                    + operation.path().spelled(i -> '{' + variables.get(i) + '}'))
            .body(body.reading());
    parameters.headers.forEach(header -> type.headers(header.name()));
    for (Member parameter : query) {
      if (parameter.spelling() == Spelling.TEXT_LIST) {
        type.queryLists(parameter.name());
      } else {
        type.query(parameter.name());
      }
    }
    Optional.ofNullable(body.contentType()).ifPresent(type::contentType);
    if (!body.isWhole()) {
      repeated.forEach(type::bodyRepeats);
    }
    addBody();
    return new Layout(
        operation,
        type.build(),
        variables,
        members,
        body.reading() == Body.FORM
            || (body.reading() == Body.JSON && !body.schema().members.closed()));
  }

  private void checkBodyNames() {
    for (String name : List.copyOf(bodyNames)) {
      try {
        MethodOverride.refuseParameter(name);
      } catch (FormatException e) {
        refuseInBody(name, "it could change the method");
      }
    }
    if (body.reading() != Body.BYTES) {
      TwinNames.requireNone(
          bodyNames.stream().filter(body.schema()::requires).toArray(String[]::new));
      try {
        TwinNames.requireNone(bodyNames.toArray(String[]::new));
      } catch (FormatException e) {
        notes.refused("a body in which " + e.getMessage());
      }
    }
  }

  private void findRepeatedVariables() {
    for (String variable : operation.path().variables()) {
      if (bodyNames.contains(variable) && body.reading() != Body.BYTES && isRouteName(variable)) {
        Schema member = body.schema().member(variable);
        boolean isAlways = body.alwaysHas(variable);
        if ((member.mayBe(Kind.STRING) || member.mayBe(Kind.INTEGER))
            && (isAlways || body.reading() != Body.FORM)) {
          repeated.add(variable);
          body = isAlways ? body : body.asValue();
          notes.refused("a body whose " + quote(variable) + " differs from the path's");
        }
      }
    }
  }

  private void addHeader(Member header) {
    inBody(header.name()).forEach(name -> refuseInBody(name, "a header has that name"));
    members.add(header);
  }

  private boolean addToQuery(Member parameter) {
    String name = parameter.name();
    List<String> inBody = inBody(name);
    String obstacle = obstacleToListing(name);
    if (obstacle == null
        && !parameter.required()
        && !inBody.stream().allMatch(other -> body.schema().member(other).readOnly)) {
      obstacle = "the body has that name too";
    }
    if (obstacle != null && parameter.required()) {
      throw new FormatException(
          "it requires the query parameter " + quote(name) + ", but " + obstacle);
    } else if (obstacle != null) {
      notes.refused("the query parameter " + quote(name) + ", since " + obstacle);
      return false;
    }
    inBody.forEach(other -> refuseInBody(other, "the query has that name too"));
    members.add(parameter);
    return true;
  }

  private @Nullable String obstacleToListing(String name) {
    try {
      MethodOverride.refuseParameter(name);
    } catch (FormatException e) {
      return "it could change the method";
    }
    if (name.isEmpty()
        || name.length() > LONGEST_NAME
        || YamlSlips.oddSpaceIn(name).isPresent()
        || !Text.isUnicode(name)) {
      return "its name is empty or too long, or has an invisible character";
    }
    return outsideBody(name)
        .map(other -> "a decoder could take it for " + quote(other))
        .orElse(null);
  }

  private String addVariable(String variable, List<String> earlier) {
    boolean isRepeated = repeated.contains(variable) && !earlier.contains(variable);
    String name =
        isRouteName(variable)
            ? variable
            : Text.shorten(variable).replaceAll("[^A-Za-z0-9_.-]", "_");
    while (outsideBody(name).isPresent()
        || earlier.contains(name)
        || (!(isRepeated && name.equals(variable)) && !inBody(name).isEmpty())) {
      name = "path_" + name;
    }
    if (!name.equals(variable)) {
      notes.remark(
          "the path's " + quote(variable) + " is called " + quote(name) + " in the action");
      repeated.removeIf(other -> isRepeated && other.equals(variable));
    }
    Member member =
        parameters.path.getOrDefault(variable, new Member(name, Schema.ANY, true, Spelling.TEXT));
    if (repeated.contains(name) && !body.isWhole()) {
      // The action has the body's value, which may be a string where the path's is a number.
      if (member.schema().hasBound()) {
        notes.notCarried("the bounds of a path's variable that the body repeats", '/' + name);
      }
    } else {
      members.add(member.named(name));
    }
    return name;
  }

  private void addBody() {
    Schema schema = body.schema();
    if (body.reading() == Body.BYTES) {
      members.add(new Member(BODY, schema, body.required(), Spelling.HASHED));
    } else if (body.reading() == Body.VALUE) {
      members.add(
          new Member(BODY, schema, body.required() && !schema.mayBe(Kind.NULL), Spelling.JSON));
    } else {
      schema.omitted.forEach(rule -> notes.notCarried(rule, "the body"));
      if (schema.hasBound()) {
        notes.notCarried("an enum of objects", "the body");
      }
      for (String name : bodyNames) {
        Schema member = schema.member(name);
        // A form sends an object or an array under other names, such as a[b].
        boolean isSplit =
            body.isFields() && (member.mayBe(Kind.OBJECT) || member.mayBe(Kind.ARRAY));
        Spelling spelling =
            isSplit ? Spelling.ENCODED : body.isFields() ? Spelling.TEXT : Spelling.JSON;
        members.add(new Member(name, member, body.alwaysHas(name) && !isSplit, spelling));
      }
    }
  }

  private void refuseInBody(String name, String cause) {
    if (body.schema().requires(name)) {
      throw new FormatException("its body requires the member " + quote(name) + ", but " + cause);
    }
    bodyNames.remove(name);
    repeated.remove(name);
    notes.refused("a body with the member " + quote(name) + ", since " + cause);
  }

  private List<String> inBody(String name) {
    return bodyNames.stream().filter(other -> clash(name, other, body.isFields())).toList();
  }

  private Optional<String> outsideBody(String name) {
    return Stream.concat(
            members.stream().map(Member::name), Stream.ofNullable(body.isWhole() ? BODY : null))
        .filter(other -> clash(name, other, body.reading() == Body.FORM))
        .findFirst();
  }

  private static boolean clash(String one, String other, boolean inForm) {
    try {
      if (inForm) {
        FormFields.requireNoTwins(List.of(one, other));
      }
      return TwinNames.alike(one, other);
    } catch (FormatException twins) {
      return true;
    }
  }

  private static boolean isRouteName(String variable) {
    return variable.matches("[A-Za-z0-9_.-]{1," + LONGEST_NAME + '}');
  }
}
