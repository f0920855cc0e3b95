package dev.boundpermit.verifier;

import dev.boundpermit.core.Action;
import java.util.Optional;

/**
 * Your own way to derive the action of one action type, for example from a body that is neither
 * JSON nor a form. The action is the set of names and values that the permit was issued for. Called
 * from many threads.
 *
 * <p>The verifier still checks the route, the path, the query's names, the encoding and the
 * method-override headers. It refuses a body if the type takes none. It also refuses an action that
 * has the name of a listed query parameter or header when the request lacks that one. Your rule is
 * responsible for the rest: <b>whatever the application reads from the parameters, the lists or the
 * body must enter the action</b>. Note that {@code Content-Type} is not signed.
 */
@FunctionalInterface
public interface ActionRule {
  /**
   * Returns the action, or empty to refuse the request. The request is also refused if {@link
   * Action#parse} or {@link Action#of} throws inside this method. Any other exception gives the
   * verdict {@link CouldNotCheck}.
   */
  Optional<Action> derive(ActionSource source) throws Exception;
}
