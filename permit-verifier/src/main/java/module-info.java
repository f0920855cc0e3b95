/** The recipient: trust, the thirteen steps and the consume stores. */
@SuppressWarnings("module") // The qualified export names a module that is built later.
module dev.boundpermit.verifier {
  requires transitive dev.boundpermit.core;
  requires com.fasterxml.jackson.core;
  requires com.github.benmanes.caffeine;
  requires transitive java.net.http;
  requires transitive java.sql;

  exports dev.boundpermit.verifier;
  exports dev.boundpermit.verifier.http;
  exports dev.boundpermit.verifier.internal.action to
      dev.boundpermit.servlet;
  exports dev.boundpermit.verifier.internal.store to
      dev.boundpermit.redis;
  exports dev.boundpermit.verifier.route;
  exports dev.boundpermit.verifier.store;
  exports dev.boundpermit.verifier.trust;
}
