package dev.boundpermit.agent.internal.routine;

import dev.boundpermit.agent.internal.journal.Ending;

/** Tells a model or a person what came of a call, and what to do next. */
public final class OutcomeMessages {
  private OutcomeMessages() {}

  public static String of(CallResult call) {
    Ending ending = call.ending();
    String why =
        ending.detail().isEmpty() ? "." : ": " + ending.detail().replaceFirst("\\.$", "") + '.';
    String anew = call.hasKey() ? "send it with a new idempotency key" : "send it again";
    return switch (ending.kind()) {
      case DONE ->
          call.isRepeat()
              ? "An earlier call carried this action out, and it was not run again" + why
              : "The action was carried out" + why;
      case FAILED ->
          ending.reason().equals(Ending.READ_FAILED)
              ? "The read failed" + why + " To try again, " + anew + '.'
              : "The action failed, and may have had an effect before it did" + why;
      case NOT_DONE ->
          "The action was not carried out"
              + why
              + " To try again, "
              + anew
              + '.'
              + (call.keptIntent() == 0 ? "" : ' ' + moneyKept(call.keptIntent()));
      case UNKNOWN ->
          "It is not known whether the action was carried out"
              + why
              + " Do not try to do it another way. Find out whether it happened, or ask a person to."
              + " Sending the same call again is safe, and shows its outcome once that is known."
              + " The call's id is "
              + call.id()
              + '.';
      case DENIED ->
          call.isRepeat() && call.hasKey()
              ? "An earlier call with this idempotency key was denied ("
                  + ending.reason()
                  + ")"
                  + (ending.detail().isEmpty() ? "." : ". The cause at that time" + why)
                  + " Nothing was done. The key keeps that answer, so if the cause has been put right since, "
                  + anew
                  + '.'
              : "The action was denied ("
                  + ending.reason()
                  + ")"
                  + why
                  + " Nothing was done. Do not try to get around the denial.";
      case WAITING ->
          "The action is waiting for a person to grant approval "
              + call.approval()
              + " ("
              + ending.reason()
              + ")"
              + why
              + " Nothing has been done yet. Send exactly the same call again later to go on.";
      case RUNNING ->
          "The same call is still running"
              + why
              + " Send exactly the same call again to get its outcome.";
      case UNAVAILABLE ->
          "The call cannot go on now"
              + why
              + (ending.reason().equals(Authorization.WRONG_KEY)
                  ? " The agent's operator must correct that key. Until then, sending the call again does not help."
                  : " Send exactly the same call again later.");
      case KEY_REUSED ->
          "The idempotency key was used for another action, so this call did nothing."
              + " Give each action a key of its own.";
    };
  }

  static String moneyKept(long intent) {
    return "The decider still counts its cost as spent. It releases that only on the API's confirmation,"
        + " if the policy lists the API's key under confirmed_by, or when an admin runs: permit decider release "
        + intent;
  }
}
