package dev.boundpermit.cli.openapi;

/**
 * A member at the top level of an operation's actions.
 *
 * @param required whether every action has it, with a value that is not null
 */
record Member(String name, Schema schema, boolean required, Spelling spelling) {
  /** How the value that the schema describes appears in the action. */
  enum Spelling {
    JSON,
    /** As one string, also if it is a number. */
    TEXT,
    /** As an array of strings. */
    TEXT_LIST,
    /** As a string in a syntax of its own, such as a list with commas. */
    ENCODED,
    /** Only by its hash. */
    HASHED
  }

  Member named(String other) {
    return new Member(other, schema, required, spelling);
  }
}
