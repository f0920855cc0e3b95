import org.jspecify.annotations.NullMarked;

/** A payments API on the JDK's own HTTP server. */
@NullMarked
module dev.boundpermit.example {
  requires dev.boundpermit.verifier;
  requires jdk.httpserver;
}
