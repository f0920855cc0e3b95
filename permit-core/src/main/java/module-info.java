/** The formats that issuers and recipients share: keys, actions, requests and signed logs. */
@SuppressWarnings("module") // The qualified exports name modules that are built later.
module dev.boundpermit.core {
  requires com.fasterxml.jackson.core;
  requires com.nimbusds.jose.jwt;
  requires java.net.http;
  requires java.sql;
  requires org.bouncycastle.provider;
  requires org.yaml.snakeyaml;
  requires static transitive com.google.errorprone.annotations;
  requires static transitive org.jspecify;

  exports dev.boundpermit.core;
  exports dev.boundpermit.core.audit;
  exports dev.boundpermit.core.decision;
  exports dev.boundpermit.core.key;
  exports dev.boundpermit.core.vault;
  exports dev.boundpermit.core.internal.yaml to
      dev.boundpermit.decider,
      dev.boundpermit.verifier;
  exports dev.boundpermit.core.internal.body to
      dev.boundpermit.verifier;
  exports dev.boundpermit.core.internal.chain to
      dev.boundpermit.decider;
  exports dev.boundpermit.core.internal.io to
      dev.boundpermit.agent,
      dev.boundpermit.decider,
      dev.boundpermit.verifier;
  exports dev.boundpermit.core.internal.http to
      dev.boundpermit.agent,
      dev.boundpermit.decider,
      dev.boundpermit.servlet,
      dev.boundpermit.issuer,
      dev.boundpermit.verifier;
  exports dev.boundpermit.core.internal.json to
      dev.boundpermit.agent,
      dev.boundpermit.decider,
      dev.boundpermit.redis,
      dev.boundpermit.issuer,
      dev.boundpermit.verifier;
  exports dev.boundpermit.core.internal.jws to
      dev.boundpermit.agent,
      dev.boundpermit.decider,
      dev.boundpermit.redis,
      dev.boundpermit.servlet,
      dev.boundpermit.issuer,
      dev.boundpermit.verifier;
  exports dev.boundpermit.core.internal.sf to
      dev.boundpermit.issuer,
      dev.boundpermit.verifier;
  exports dev.boundpermit.core.internal.signing to
      dev.boundpermit.decider,
      dev.boundpermit.issuer,
      dev.boundpermit.verifier;
  exports dev.boundpermit.core.internal.sql to
      dev.boundpermit.agent,
      dev.boundpermit.decider,
      dev.boundpermit.issuer,
      dev.boundpermit.verifier;
  exports dev.boundpermit.core.internal.text to
      dev.boundpermit.agent,
      dev.boundpermit.decider,
      dev.boundpermit.redis,
      dev.boundpermit.servlet,
      dev.boundpermit.spring,
      dev.boundpermit.issuer,
      dev.boundpermit.verifier;
}
