package dev.boundpermit.spring;

import dev.boundpermit.core.internal.text.PrivateKeyText;
import dev.boundpermit.core.internal.text.SavedFiles;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.function.Function;
import org.springframework.core.io.Resource;

/** Reads the files that properties name, and names the property in each error message. */
final class Resources {
  private static final int MAX_FILE_BYTES = 3 * 1024 * 1024;

  private Resources() {}

  static <T> T read(String property, Resource file, Function<String, T> parser) {
    try (InputStream in = file.getInputStream()) {
      return parser.apply(SavedFiles.text(SavedFiles.readAtMost(in, MAX_FILE_BYTES, "the file")));
    } catch (IOException e) {
      if (PrivateKeyText.mayBe(Objects.toString(file.getFilename()))) {
        throw new IllegalStateException(property + ": " + PrivateKeyText.REFUSAL);
      }
      throw new IllegalStateException(
          property
              + ": cannot read "
              + file.getDescription()
              + "; a path starts with file: or classpath:",
          e);
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException(
          property + ": " + file.getDescription() + ": " + e.getMessage(), e);
    }
  }
}
