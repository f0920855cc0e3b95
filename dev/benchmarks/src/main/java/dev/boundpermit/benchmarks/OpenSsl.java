package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;

/** A payment's signatures as OpenSSL makes them, in a Node process that waits for its turns. */
final class OpenSsl implements AutoCloseable {
  /** About the length of what a confirmation's signature covers. */
  private static final int CONFIRMATION_BYTES = 750;

  private final Process process;
  private final BufferedReader answers;

  /** The messages are as long as those that this request's two signatures cover. */
  OpenSsl(Traffic.Sent sample) throws IOException {
    process =
        new ProcessBuilder(
                "node",
                Path.of("dev/benchmarks/src/main/node/signatures.js").toString(),
                String.valueOf(BareChecks.Signed.permit(sample).message().length),
                String.valueOf(sample.signatureBase().length),
                String.valueOf(CONFIRMATION_BYTES))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    answers = process.inputReader(UTF_8);
  }

  /** Returns the processor time of two checks and one signature, as the mean of this many. */
  double nanosOfAPayment(int count) throws IOException {
    process.getOutputStream().write((count + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    return Double.parseDouble(requireNonNull(answers.readLine(), "Node has ended")) / count;
  }

  @Override
  public void close() {
    process.destroy();
  }
}
