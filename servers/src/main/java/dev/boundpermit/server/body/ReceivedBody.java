package dev.boundpermit.server.body;

import dev.boundpermit.core.internal.body.BodyBuffer;
import dev.boundpermit.core.internal.body.FairShare;
import java.nio.ByteBuffer;
import java.util.List;

/** A whole body, whose memory counts against its sender until it is closed. Thread-safe. */
public final class ReceivedBody implements AutoCloseable {
  private final BodyBuffer buffer;
  private final FairShare.Claim memory;

  ReceivedBody(BodyBuffer buffer, FairShare.Claim memory) {
    this.buffer = buffer;
    this.memory = memory;
  }

  public synchronized List<ByteBuffer> pieces() {
    return buffer.pieces();
  }

  public synchronized byte[] bytes() {
    return buffer.toByteArray();
  }

  @Override
  public synchronized void close() {
    buffer.clear();
    memory.close();
  }
}
