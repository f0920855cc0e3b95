package dev.boundpermit.server.proxy;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpParser;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.http.MetaData;
import org.eclipse.jetty.util.BufferUtil;
import org.jspecify.annotations.Nullable;

/** Reads the service's answer to one action from a stream, with Jetty's parser. */
final class AnswerReader implements HttpParser.ResponseHandler {
  /** Most answers are small, so the buffer grows only when a read has filled it. */
  private static final int FIRST_READ_BYTES = 1024;

  private static final int LATER_READ_BYTES = 16 * 1024;

  private final HttpParser parser = new HttpParser(this, ProxyServer.MAX_ANSWER_HEAD_BYTES);
  private final boolean isOfHead;
  private final OutputStream body;
  private final HttpFields.Mutable fields = HttpFields.build();
  private int status;
  private boolean isComplete;
  private @Nullable IOException failure;

  AnswerReader(String method, OutputStream body) {
    this.isOfHead = method.equals("HEAD");
    this.body = body;
    parser.setHeaderCacheSize(0);
    parser.setHeaderCacheCaseSensitive(true);
  }

  /**
   * Writes the final answer's body, and returns its head. It throws unless that answer is whole.
   */
  MetaData.Response read(InputStream in) throws IOException {
    byte[] buffer = new byte[FIRST_READ_BYTES];
    while (!isComplete) {
      int count = in.read(buffer);
      if (count < 0 && parser.inContentState()) {
        parser.atEOF();
      }
      parse(ByteBuffer.wrap(buffer, 0, Math.max(count, 0)));
      if (count < 0 && !isComplete) {
        throw new EOFException("the service closed the connection before its answer was whole");
      } else if (count == buffer.length && count < LATER_READ_BYTES) {
        buffer = new byte[LATER_READ_BYTES];
      }
    }
    return new MetaData.Response(status, null, HttpVersion.HTTP_1_1, fields);
  }

  /** Any 1xx but 101 is followed by the real answer. */
  private void parse(ByteBuffer bytes) throws IOException {
    do {
      var unused = parser.parseNext(bytes);
      if (failure != null) {
        throw failure;
      } else if (status == HttpStatus.SWITCHING_PROTOCOLS_101) {
        throw new IOException("the service switched protocols, which an action cannot");
      } else if (isComplete && HttpStatus.isInformational(status)) {
        isComplete = false;
        fields.clear();
        parser.reset();
      }
    } while (bytes.hasRemaining() && !isComplete);
  }

  @Override
  public void startResponse(HttpVersion version, int status, String reason) {
    this.status = status;
    parser.setHeadResponse(isOfHead);
  }

  @Override
  public void parsedHeader(HttpField field) {
    fields.add(field);
  }

  @Override
  public boolean headerComplete() {
    return false;
  }

  @Override
  public boolean content(ByteBuffer bytes) {
    try {
      BufferUtil.writeTo(bytes, body);
      return false;
    } catch (IOException e) {
      failure = e;
      return true;
    }
  }

  @Override
  public boolean contentComplete() {
    return false;
  }

  @Override
  public boolean messageComplete() {
    isComplete = true;
    return true;
  }

  /** Jetty also reports a malformed body this way. */
  @Override
  public void earlyEOF() {
    failure = new EOFException("the service's answer is cut short, or its framing is broken");
  }

  @Override
  public void badMessage(HttpException fault) {
    failure = new IOException("the service's answer is not valid HTTP: " + fault.getReason());
  }
}
