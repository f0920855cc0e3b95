/** The decision point: policy, budgets, approvals and a ledger, in front of the issuer. */
@SuppressWarnings("requires-automatic") // RE2/J has no descriptor.
module dev.boundpermit.decider {
  requires transitive dev.boundpermit.core;
  requires transitive java.sql;
  requires dev.boundpermit.issuer;
  requires inet.ipaddr;
  requires java.net.http;
  requires re2j;

  exports dev.boundpermit.decider;
  exports dev.boundpermit.decider.proof;
}
