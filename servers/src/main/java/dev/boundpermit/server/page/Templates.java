package dev.boundpermit.server.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Escapers;
import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.Template;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The Mustache templates in one folder of resources. A value is escaped, and its control characters
 * and direction marks are spelled out, so that it cannot pass for anything but itself. A name that
 * a page's model lacks is an error. Thread-safe.
 */
public final class Templates {
  private final Class<?> owner;
  private final Mustache.Compiler compiler;
  private final Map<String, Template> compiled = new ConcurrentHashMap<>();

  /** Takes the templates that lie beside a class. */
  public Templates(Class<?> owner) {
    this.owner = owner;
    compiler =
        Mustache.compiler()
            .emptyStringIsFalse(true)
            .strictSections(true)
            .nullValue("")
            .withEscaper(text -> Escapers.HTML.escape(Text.readable(text)))
            .withLoader(name -> new StringReader(resource(name + ".html")));
  }

  public String render(String name, Object model) {
    return compiled
        .computeIfAbsent(name, unused -> compiler.compile(resource(name + ".html")))
        .execute(model);
  }

  public String resource(String name) {
    try (InputStream in = requireNonNull(owner.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
