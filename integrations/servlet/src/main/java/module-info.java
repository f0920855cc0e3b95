/** A servlet filter that demands a permit, and confirms what the application did. */
module dev.boundpermit.servlet {
  requires transitive dev.boundpermit.verifier;
  requires transitive jakarta.servlet;

  exports dev.boundpermit.servlet;
}
