package dev.boundpermit.verifier;

import dev.boundpermit.verifier.internal.context.ActionInput;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The parts of a signed request from which its action is derived. */
public final class ActionSource extends Presentation {
  private final Map<String, String> parameters;
  private final Map<String, List<String>> lists;
  private final byte[] body;

  ActionSource(ActionInput input) {
    super(input.presented());
    this.parameters = Collections.unmodifiableMap(input.parameters());
    this.lists = Collections.unmodifiableMap(input.lists());
    this.body = input.body();
  }

  /** Returns each of the type's {@code query_lists} that the query has, with its decoded values. */
  public Map<String, List<String>> lists() {
    return lists;
  }

  /**
   * Returns the path's variables and the query's single parameters, decoded, and the type's
   * headers.
   */
  public Map<String, String> parameters() {
    return parameters;
  }

  /** Returns a copy of the body, inflated if it came as gzip. */
  public byte[] body() {
    return body.clone();
  }
}
