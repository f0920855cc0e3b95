package dev.boundpermit.verifier;

import dev.boundpermit.verifier.internal.context.ActionInput;
import java.util.Collections;
import java.util.Map;

/** The parts of a signed request from which its action is derived. */
public final class ActionSource extends Presentation {
  private final Map<String, String> parameters;
  private final byte[] body;

  ActionSource(ActionInput input) {
    super(input.presented());
    this.parameters = Collections.unmodifiableMap(input.parameters());
    this.body = input.body();
  }

  /** Returns the path's variables and the query's parameters, decoded. */
  public Map<String, String> parameters() {
    return parameters;
  }

  /** Returns a copy of the body, inflated if it came as gzip. */
  public byte[] body() {
    return body.clone();
  }
}
