/** A Jakarta REST feature that demands a permit, and confirms what the application did. */
@SuppressWarnings("requires-automatic") // Jersey has no descriptor.
module dev.boundpermit.rest {
  requires transitive dev.boundpermit.verifier;
  requires transitive jakarta.ws.rs;
  requires jakarta.annotation;
  requires static jakarta.servlet;
  requires static jersey.common;

  exports dev.boundpermit.rest;

  // The runtime injects into providers.
  opens dev.boundpermit.rest;
}
