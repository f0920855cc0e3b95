package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.key.SigningKey;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "keygen", description = "Makes an Ed25519 key, and prints its public half.")
final class KeygenCommand extends Subcommand {
  @Option(
      names = "--out",
      required = true,
      paramLabel = "KEY.jwk",
      description = "The private key's file, which must not exist. Only you can read it.")
  private Path out;

  @Option(
      names = "--kid",
      paramLabel = "ID",
      description = "The key's id. Default: its thumbprint.")
  private @Nullable String keyId;

  KeygenCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    SigningKey key = keyId == null ? SigningKey.generate() : SigningKey.generate().withKeyId(keyId);
    try (FileChannel file =
        FileChannel.open(
            out,
            Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
            DurableFiles.ownerOnly(out))) {
      Channels.newOutputStream(file).write((key.toPrivateJwk() + '\n').getBytes(UTF_8));
      file.force(true);
    } catch (FileAlreadyExistsException e) {
      throw new IOException(out + ": the file exists, and a key is never overwritten", e);
    }
    terminal.line(key.verificationKey().toJwk());
    return Exit.OK;
  }
}
