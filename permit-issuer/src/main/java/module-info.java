/** The other side: minting permits and signing requests. */
module dev.boundpermit.issuer {
  requires transitive com.nimbusds.jose.jwt;
  requires transitive dev.boundpermit.core;
  requires transitive java.net.http;
  requires java.sql;

  exports dev.boundpermit.issuer;
}
