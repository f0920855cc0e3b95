package dev.boundpermit.verifier;

import dev.boundpermit.core.Action;
import java.util.Optional;

/**
 * Derives one type's action in place of the built-in rule, as for a body that is neither JSON nor a
 * form. Called from many threads.
 *
 * <p>The verifier still checks the route, the path, the query's names, the encoding and the
 * method-override fields. It refuses a body where the type takes none, and an action that has a
 * listed query parameter which the query lacks. The rule answers for the rest: <b>whatever the
 * application reads from the parameters or the body must enter the action</b>, and {@code
 * Content-Type} is not signed.
 */
@FunctionalInterface
public interface ActionRule {
  /**
   * Returns the action, or empty to refuse the request. It is refused too if {@link Action#parse}
   * or {@link Action#of} rejects what it is given here. Any other exception is could-not-check.
   */
  Optional<Action> derive(ActionSource source) throws Exception;
}
