package dev.boundpermit.cli;

/** The exit codes. */
final class Exit {
  static final int OK = 0;
  static final int REFUSED = 1;
  static final int WRONG_CALL = 2;
  static final int COULD_NOT_CHECK = 3;

  private Exit() {}
}
