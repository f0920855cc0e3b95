package dev.boundpermit.verifier.http;

import java.io.IOException;
import java.io.InputStream;

/**
 * A plain stream, of a server whose protocol is not known. It ends at the declared length, so that
 * a sender cannot make a thread wait by holding back the end of the body.
 */
final class StreamSource extends InputStream implements BodySource {
  private final InputStream in;
  private final long declared;
  private long count;

  /**
   * @param declared -1 if the length is not known
   */
  StreamSource(InputStream in, long declared) {
    this.in = in;
    this.declared = declared;
  }

  @Override
  public InputStream open() {
    return this;
  }

  @Override
  public boolean isFinished() {
    return declared >= 0 && count >= declared;
  }

  @Override
  public boolean endsWithItsLength() {
    return false;
  }

  @Override
  public void answerEarly(GateResponse response) {}

  @Override
  public int available() throws IOException {
    return in.available();
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int read = isFinished() ? -1 : in.read(buffer, offset, length);
    count += Math.max(0, read);
    return read;
  }
}
