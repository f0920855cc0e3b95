/** The agent's side: asks the decider, waits for a person, acts at most once, and reports. */
@SuppressWarnings("module") // The qualified export names modules that are built later.
module dev.boundpermit.agent {
  requires transitive dev.boundpermit.core;
  requires transitive dev.boundpermit.issuer;
  requires transitive java.net.http;
  requires static transitive dev.boundpermit.decider;
  requires java.sql;

  exports dev.boundpermit.agent;
  exports dev.boundpermit.agent.internal.tools to
      dev.boundpermit.langchain4j,
      dev.boundpermit.springai;
}
