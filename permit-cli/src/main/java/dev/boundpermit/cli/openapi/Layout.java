package dev.boundpermit.cli.openapi;

import dev.boundpermit.verifier.trust.ActionType;
import java.util.List;

/**
 * How an operation's requests become actions.
 *
 * @param variables the path's variables, in order, under their names in the route
 * @param members the members that an action can have, as far as the file names them
 * @param isOpenEnded whether an action can have other members too
 */
record Layout(
    Operation operation,
    ActionType type,
    List<String> variables,
    List<Member> members,
    boolean isOpenEnded) {}
