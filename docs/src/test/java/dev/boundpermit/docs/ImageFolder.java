package dev.boundpermit.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Carries out the Dockerfile's instructions with no container engine. A folder stands for each
 * stage's root, and a JDK of this machine for the base image. It must run as root, as a build does.
 */
final class ImageFolder {
  private static final Path JAVA_HOME =
      Path.of(Objects.toString(System.getenv("JDK25"), System.getProperty("java.home")));

  private final Path folder;
  private final List<String> environment = new ArrayList<>();
  private List<String> entryPoint = List.of();
  private String[] user = {"0", "0"};
  private String workDir = "/";
  private Path root;

  ImageFolder(Path folder) throws IOException {
    this.folder = folder;
    root = folder;
    String text = Files.readString(Page.ROOT.resolve("Dockerfile")).replace("\\\n", "");
    for (String line : text.lines().filter(line -> line.matches("[^#].*")).toList()) {
      follow(line.split(" +", 0), line.substring(line.indexOf(' ') + 1));
    }
    Files.createDirectory(path("/tmp"));
    ChildProcess.start(folder, "chmod", "a+rx", folder, root, path("/opt")).result();
  }

  /** Returns where a path of the image is. */
  Path path(String absolute) {
    return Path.of(root + absolute);
  }

  /** Starts the entry point as the image's user, with a temporary folder that it cannot write. */
  ChildProcess run(List<String> variables, String arguments) throws IOException {
    List<String> all = new ArrayList<>(variables);
    all.add("JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + path("/tmp"));
    return start(all, List.of(entryPoint, List.of(arguments.split(" ", 0))));
  }

  private void follow(String[] words, String rest) throws IOException {
    switch (words[0]) {
      case "FROM" -> {
        root = Files.createDirectory(folder.resolve(words.length > 2 ? words[3] : "image"));
        workDir = "/";
      }
      case "COPY" -> {
        Path target = path(words[words.length - 1]);
        Path source =
            words[1].startsWith("--from=")
                ? folder.resolve(words[1].replace("--from=", "") + words[2])
                : Page.ROOT.resolve(words[1]);
        Files.createDirectories(target.getParent());
        ChildProcess.start(folder, "cp", "-a", source, target).result();
      }
      case "WORKDIR" -> {
        workDir = rest;
        Files.createDirectories(path(rest));
      }
      case "RUN" -> start(List.of(), List.of("sh", "-c", underRoot(rest))).result();
      case "ENV" -> environment.add(rest);
      case "USER" -> user = rest.split(":", 0);
      case "ENTRYPOINT" -> {
        assertThat(rest).as("the form that starts no shell").startsWith("[");
        entryPoint =
            Pattern.compile("\"([^\"]*)\"")
                .matcher(rest)
                .results()
                .map(word -> underRoot(word.group(1)))
                .toList();
      }
      default -> assertThat(words[0]).isEqualTo("CMD");
    }
  }

  /** Each program here replaces itself with the next, so the last has the process's id. */
  private ChildProcess start(List<String> variables, List<?> command) throws IOException {
    return ChildProcess.start(
        folder,
        List.of("setpriv", "--reuid=" + user[0], "--regid=" + user[1], "--clear-groups"),
        List.of("env", "-i", "-C", path(workDir), "PATH=" + JAVA_HOME + "/bin:/usr/bin:/bin"),
        environment,
        variables,
        command);
  }

  private String underRoot(String text) {
    return text.replaceAll("(?<=^|[ =])(?=/\\w)", Matcher.quoteReplacement(root.toString()));
  }
}
