package dev.boundpermit.core.vault;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.BoundedExchange;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * Calls Vault's HTTP API. No message quotes a setting that may be the token, since variables get
 * mixed up. It follows no redirect, which would hand the token to another address.
 */
final class VaultClient {
  private static final int MAX_RESPONSE_BYTES = 1024 * 1024;
  private static final int MAX_TOKEN_BYTES = 16 * 1024;
  private static final Pattern HEADER_VALUE = Pattern.compile("[!-~]+");
  private static final JsonLimits LIMITS = JsonLimits.HIGHEST;

  private final String base;
  private final String token;
  private final String tokenFile;
  private final String namespace;
  private final HttpClient http;

  VaultClient(Map<String, String> settings) throws IOException {
    base = FetchUrls.folder(address(setting(settings, "VAULT_ADDR"))) + "v1/";
    token = setting(settings, "VAULT_TOKEN");
    tokenFile = setting(settings, "VAULT_TOKEN_FILE");
    if (token.isEmpty() == tokenFile.isEmpty()) {
      throw new FormatException("set either VAULT_TOKEN or VAULT_TOKEN_FILE, and not both");
    }
    namespace = setting(settings, "VAULT_NAMESPACE");
    HttpClient.Builder client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    String authorities = setting(settings, "VAULT_CACERT");
    http = (authorities.isEmpty() ? client : client.sslContext(trusting(authorities))).build();
  }

  /** Returns the answer's {@code data}. */
  Fields get(String path, Duration timeout) throws IOException {
    return send(HttpRequest.newBuilder(URI.create(base + path)), timeout);
  }

  /** Returns the answer's {@code data}. */
  Fields post(String path, Map<String, ?> body, Duration timeout) throws IOException {
    return send(
        HttpRequest.newBuilder(URI.create(base + path))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(JsonWriter.compact(body))),
        timeout);
  }

  private Fields send(HttpRequest.Builder request, Duration timeout) throws IOException {
    String secret = headerValue("Vault's token", currentToken());
    request.header("X-Vault-Token", secret).header("X-Vault-Request", "true");
    if (!namespace.isEmpty()) {
      request.header("X-Vault-Namespace", headerValue("VAULT_NAMESPACE", namespace));
    }
    Response response;
    try {
      response = BoundedExchange.send(http, request.build(), timeout, MAX_RESPONSE_BYTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the call to Vault was interrupted");
    } catch (IOException e) {
      // The cause is left out, because it may quote what the server sent.
      throw new ConnectException(
          "Vault cannot be reached: "
              + without(
                  secret,
                  e instanceof HttpTimeoutException
                      ? Objects.toString(e.getMessage())
                      : Objects.requireNonNullElse(e.getCause(), e).toString()));
    }
    if (response.status() != 200) {
      throw new IOException(
          "Vault answered " + response.status() + without(secret, errors(response)));
    }
    try {
      return json(response).object("data");
    } catch (FormatException e) {
      throw new IOException("the answer is not Vault's JSON; check VAULT_ADDR");
    }
  }

  /** The file is read for each call, because Vault Agent replaces it before the token expires. */
  private String currentToken() throws IOException {
    try {
      return tokenFile.isEmpty()
          ? token
          : SavedFiles.parseText(Path.of(tokenFile), MAX_TOKEN_BYTES, String::strip);
    } catch (IOException | IllegalArgumentException e) {
      throw new IOException(
          "the file that VAULT_TOKEN_FILE names cannot be read as a token: "
              + e.getClass().getSimpleName());
    }
  }

  /** The JDK's own complaint would quote the value. */
  private static String headerValue(String name, String value) throws IOException {
    if (!HEADER_VALUE.matcher(value).matches()) {
      throw new IOException(name + " must be one word of printable ASCII");
    }
    return value;
  }

  private static String errors(Response response) {
    try {
      String all = String.join("; ", json(response).strings("errors"));
      return all.isBlank() ? "" : ": " + all.strip().replaceAll("\\s+", " ");
    } catch (FormatException notVaults) {
      return "";
    }
  }

  private static Fields json(Response response) {
    return new Fields(StrictJson.object(response.body(), LIMITS));
  }

  private static String without(String secret, String text) {
    String safe = text.replace(secret, "(the token)");
    return Text.printable(safe.substring(0, Math.min(safe.length(), 300)));
  }

  private static String setting(Map<String, String> settings, String name) {
    return settings.getOrDefault(name, "").strip();
  }

  private static URI address(String text) {
    if (text.isEmpty()) {
      throw new FormatException("VAULT_ADDR is not set; set it to Vault's URL");
    }
    try {
      return FetchUrls.prefix("VAULT_ADDR", new URI(text));
    } catch (URISyntaxException e) {
      throw new FormatException("VAULT_ADDR is not a URL");
    }
  }

  private static SSLContext trusting(String file) throws IOException {
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
      authorities.load(null, null);
      for (Certificate one : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        authorities.setCertificateEntry("ca-" + authorities.size(), one);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(authorities);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IOException(
          "the file that VAULT_CACERT names cannot be read as certificates in PEM: "
              + e.getClass().getSimpleName());
    }
  }
}
