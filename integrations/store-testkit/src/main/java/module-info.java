/** The contract of a consume store, as JUnit tests. */
module dev.boundpermit.testkit {
  requires transitive dev.boundpermit.verifier;
  requires transitive org.junit.jupiter.api;
  requires org.assertj.core;

  exports dev.boundpermit.testkit;

  opens dev.boundpermit.testkit to
      org.junit.platform.commons;
}
