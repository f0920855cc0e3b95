package dev.boundpermit.verifier;

import java.util.Collections;
import java.util.Map;

/** The parts of a signed request from which its action is derived. */
public final class ActionSource extends Presentation {
  private final Map<String, String> parameters;
  final byte[] body;

  ActionSource(Presentation presentation, Map<String, String> parameters, byte[] body) {
    super(presentation);
    this.parameters = Collections.unmodifiableMap(parameters);
    this.body = body;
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
