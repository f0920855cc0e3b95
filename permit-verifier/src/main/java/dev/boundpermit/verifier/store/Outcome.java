package dev.boundpermit.verifier.store;

/** What the application did with a verified request. */
public enum Outcome {
  /** The action was carried out. */
  EFFECTED("effected"),
  /** The application is certain that it did nothing. The permit is used up all the same. */
  NOTHING_DONE("nothing-done"),
  /**
   * The action may or may not have been carried out. The record is never purged, unless its type is
   * read-only.
   */
  EFFECT_UNKNOWN("effect-unknown");

  private final String code;

  Outcome(String code) {
    this.code = code;
  }

  /** Returns the spelling in a store, such as {@code effect-unknown}. */
  public String code() {
    return code;
  }
}
