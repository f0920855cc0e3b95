/** A consume store in Redis or Valkey. */
@SuppressWarnings("requires-automatic") // Lettuce has no descriptor.
module dev.boundpermit.redis {
  requires transitive dev.boundpermit.verifier;
  requires lettuce.core;

  exports dev.boundpermit.redis;
}
