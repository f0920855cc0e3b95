package dev.boundpermit.servlet;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.action.Multipart;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.Part;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One part of a verified multipart body, exactly as the verifier split it. */
final class UploadedPart implements Part {
  private final Multipart.Part part;
  private final byte[] body;
  private final ServletRequest request;

  UploadedPart(Multipart.Part part, byte[] body, ServletRequest request) {
    this.part = part;
    this.body = body;
    this.request = request;
  }

  /** Returns the content of a part that is no file. */
  String text() {
    return new String(
        body, part.offset(), part.length(), VerifiedRequest.charsetOf(getContentType()));
  }

  @Override
  public InputStream getInputStream() {
    return new ByteArrayInputStream(body, part.offset(), part.length());
  }

  @Override
  public @Nullable String getContentType() {
    return getHeader("Content-Type");
  }

  @Override
  public String getName() {
    return Objects.toString(part.name(), "");
  }

  @Override
  public @Nullable String getSubmittedFileName() {
    return part.filename();
  }

  @Override
  public long getSize() {
    return part.length();
  }

  /**
   * A filter cannot see a servlet's multipart location, so a relative name goes where its default
   * is.
   */
  @Override
  public void write(String fileName) throws IOException {
    Path folder =
        request.getServletContext().getAttribute(ServletContext.TEMPDIR) instanceof File temporary
            ? temporary.toPath()
            : Path.of(System.getProperty("java.io.tmpdir"));
    try (OutputStream out = Files.newOutputStream(folder.resolve(fileName))) {
      out.write(body, part.offset(), part.length());
    }
  }

  /** The part is only in memory. */
  @Override
  public void delete() {}

  @Override
  public @Nullable String getHeader(String name) {
    return getHeaders(name).stream().findFirst().orElse(null);
  }

  @Override
  public Collection<String> getHeaders(String name) {
    return List.copyOf(part.headers().getOrDefault(Text.lowerAscii(name), List.of()));
  }

  @Override
  public Collection<String> getHeaderNames() {
    return List.copyOf(part.headers().keySet());
  }
}
