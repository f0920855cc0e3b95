package dev.boundpermit.cli;

/** A percentage that overwrites itself, for a person who is watching. */
final class Progress implements AutoCloseable {
  private final Terminal terminal;
  private int shown = -1;

  Progress(Terminal terminal) {
    this.terminal = terminal;
  }

  void show(double share) {
    int percent = (int) (100 * share);
    if (terminal.isWatched() && percent != shown) {
      shown = percent;
      print("\rchecking: " + percent + '%');
    }
  }

  @Override
  public void close() {
    if (shown >= 0) {
      print('\r' + " ".repeat("checking: 100%".length()) + '\r');
    }
  }

  private void print(String text) {
    terminal.err().print(text);
    terminal.err().flush();
  }
}
