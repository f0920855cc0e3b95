package dev.boundpermit.servlet;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;

/** The stream of a response that is held back, which is therefore always ready. */
final class HeldOutputStream extends ServletOutputStream {
  private final OutputStream held;
  private final Consumer<Runnable> asyncThread;

  HeldOutputStream(OutputStream held, Consumer<Runnable> asyncThread) {
    this.held = held;
    this.asyncThread = asyncThread;
  }

  @Override
  public void write(int b) throws IOException {
    held.write(b);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    held.write(bytes, offset, length);
  }

  @Override
  public boolean isReady() {
    return true;
  }

  @Override
  public void setWriteListener(WriteListener listener) {
    asyncThread.accept(
        () -> {
          try {
            listener.onWritePossible();
          } catch (IOException | RuntimeException e) {
            listener.onError(e);
          }
        });
  }
}
