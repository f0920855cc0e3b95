/** The recipient: trust, the thirteen steps and the consume stores. */
module dev.boundpermit.verifier {
  requires transitive dev.boundpermit.core;
  requires com.fasterxml.jackson.core;
  requires com.fasterxml.jackson.dataformat.yaml;
  requires com.github.benmanes.caffeine;
  requires java.sql;

  exports dev.boundpermit.verifier;
  exports dev.boundpermit.verifier.http;
  exports dev.boundpermit.verifier.store;
  exports dev.boundpermit.verifier.trust;
}
