package dev.boundpermit.core.internal.body;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Collects a body in pieces, so that it takes memory only as its bytes arrive, whatever length its
 * sender declared, and copies nothing as it grows. Not thread-safe.
 */
public final class BodyBuffer {
  private static final int SMALLEST_PIECE = 512;
  private static final int LARGEST_PIECE = 32 * 1024;

  private final List<ByteBuffer> pieces = new ArrayList<>();
  private int size;
  private long capacity;

  /** Takes all that remains of these bytes. */
  public void add(ByteBuffer bytes) {
    while (bytes.hasRemaining()) {
      if (size == capacity) {
        int wanted = Math.max(SMALLEST_PIECE, Math.max(size, bytes.remaining()));
        pieces.add(ByteBuffer.allocate(Math.min(wanted, LARGEST_PIECE)));
        capacity += last().capacity();
      }
      int count = Math.min(last().remaining(), bytes.remaining());
      last().put(bytes.slice(bytes.position(), count));
      bytes.position(bytes.position() + count);
      size += count;
    }
  }

  public int size() {
    return size;
  }

  /** Returns how many bytes of memory it holds. */
  public long capacity() {
    return capacity;
  }

  /** Returns the bytes in order, without copying them. */
  public List<ByteBuffer> pieces() {
    return pieces.stream().map(piece -> piece.duplicate().flip()).toList();
  }

  public byte[] toByteArray() {
    ByteBuffer whole = ByteBuffer.allocate(size);
    pieces().forEach(whole::put);
    return whole.array();
  }

  public void clear() {
    pieces.clear();
    size = 0;
    capacity = 0;
  }

  private ByteBuffer last() {
    return pieces.get(pieces.size() - 1);
  }
}
