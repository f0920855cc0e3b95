package dev.boundpermit.server.tls;

import dev.boundpermit.core.internal.text.SavedFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The certificates that a client trusts in place of Java's own. */
public final class CertificateAuthorities {
  private static final int MAX_BYTES = 1024 * 1024;

  private CertificateAuthorities() {}

  public static SSLContext trusting(Path pemFile) throws IOException, GeneralSecurityException {
    KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
    roots.load(null, null);
    for (X509Certificate root :
        SavedFiles.parseBytes(pemFile, MAX_BYTES, saved -> PemFile.parse(saved).certificates())) {
      roots.setCertificateEntry("root-" + roots.size(), root);
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }
}
