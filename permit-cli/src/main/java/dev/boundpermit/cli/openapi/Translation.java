package dev.boundpermit.cli.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.verifier.trust.Trust;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The trust and the policies for an OpenAPI file, and where they differ from it. */
public final class Translation {
  /** The largest OpenAPI file. */
  public static final int MAX_BYTES = 32 * 1024 * 1024;

  /** The largest trust or policy file. A writer may stop once it is past this. */
  static final int MOST_WRITTEN = 3 * 1024 * 1024;

  private static final int MOST_NESTED_VALUES = 1_000_000;
  private static final int MOST_NESTED_IN_ONE = 2000;

  /** Which bounds are kept, from all to none. The first with which both files fit is used. */
  private static final List<Predicate<Bound>> SELECTIONS =
      List.of(
          bound -> true,
          bound -> bound.depth() <= 3 && bound.allowed().choices().size() <= 50,
          bound -> bound.depth() == 1 && bound.allowed().choices().size() <= 10,
          bound -> false);

  /**
   * An operation that no permit can reach.
   *
   * @param path as the OpenAPI file has it
   */
  public record Closed(String name, String method, String path, String reason) {}

  private final List<Operation> operations;
  private final Map<String, String> reasons = new HashMap<>();
  private final List<OpenOperation> open = new ArrayList<>();
  private String trust = "";
  private String policies = "";

  private Translation(Specification specification, Parties parties, @Nullable String basePath) {
    operations = new OperationReader(specification, parties.audience(), basePath).read();
    SchemaReader schemas = new SchemaReader(specification);
    List<Layout> layouts = new ArrayList<>();
    for (Operation operation : operations) {
      try {
        layouts.add(LayoutBuilder.build(specification, schemas, operation));
      } catch (FormatException e) {
        reasons.put(operation.name(), Objects.toString(e.getMessage()));
      }
    }
    RoutePlan plan = new RoutePlan(operations, reasons);
    layouts.removeIf(layout -> reasons.containsKey(layout.operation().name()));
    if (layouts.isEmpty()) {
      throw new FormatException(
          "none of its operations can be expressed. The first is "
              + operations.get(0).title()
              + ": "
              + closed().get(0).reason());
    }
    int share = Math.min(MOST_NESTED_IN_ONE, MOST_NESTED_VALUES / layouts.size());
    layouts.forEach(
        layout -> open.add(new OpenOperation(layout, BoundsFinder.find(layout, share))));
    for (Predicate<Bound> selection : SELECTIONS) {
      open.replaceAll(operation -> keepOnly(selection, operation));
      trust = TrustText.of(parties, open, plan.guards());
      policies = PolicyText.of(parties, open);
      if (bothLoad()) {
        return;
      }
    }
    throw new FormatException(
        "its "
            + open.size()
            + " operations do not fit into a trust and a policy file of 3 MiB each, even with no bounds; split the API");
  }

  /**
   * Translates the text of an OpenAPI file, and checks that the results load.
   *
   * @param fileName tells JSON from YAML, if it has the ending of either
   * @param basePath what every path is under, or null to take that from the file's servers
   * @throws IllegalArgumentException with the cause, if the file as a whole cannot be used
   */
  public static Translation of(
      String text, String fileName, Parties parties, @Nullable String basePath) {
    return new Translation(Specification.parse(text, fileName), parties, basePath);
  }

  private static OpenOperation keepOnly(Predicate<Bound> selection, OpenOperation entry) {
    entry.bounds().stream()
        .filter(selection.negate())
        .forEach(
            bound ->
                entry
                    .operation()
                    .notes()
                    .notCarried("a bound for which the files have no room", bound.place()));
    return new OpenOperation(entry.layout(), entry.bounds().stream().filter(selection).toList());
  }

  /** Returns false if a file is too large, and throws if it is refused for anything else. */
  private boolean bothLoad() {
    if (Stream.of(trust, policies).anyMatch(text -> text.getBytes(UTF_8).length > MOST_WRITTEN)) {
      return false;
    }
    String refusal = PolicyCheck.of(policies).refusals().stream().findFirst().orElse(null);
    if (refusal != null && refusal.contains("written out")) {
      return false;
    } else if (refusal != null) {
      throw new FormatException(refusal).at("the policies for it would not load");
    }
    try {
      return Trust.parseYaml(trust).actionTypes().size() >= open.size();
    } catch (FormatException e) {
      throw e.at("the trust for it would not load");
    }
  }

  /** Returns the text of the trust file. */
  public String trust() {
    return trust;
  }

  /** Returns the text of the policy file. */
  public String policies() {
    return policies;
  }

  /** Returns the number of operations in the OpenAPI file. */
  public int operations() {
    return operations.size();
  }

  /** Returns the number of open operations that are decided automatically. */
  public int reads() {
    return (int) open.stream().filter(entry -> entry.operation().isRead()).count();
  }

  /** Returns the number of open operations that refuse some requests which the file allows. */
  public int narrowed() {
    return (int) open.stream().filter(entry -> entry.operation().notes().refusesSome()).count();
  }

  /** Returns the number of limits in the trust. */
  public int bounds() {
    return open.stream().mapToInt(entry -> entry.bounds().size()).sum();
  }

  /** Returns the number of the schemas' rules that have no limit. */
  public int notCarried() {
    return open.stream().mapToInt(entry -> entry.operation().notes().countNotCarried()).sum();
  }

  /** Returns the closed operations, in the order of the file. */
  public List<Closed> closed() {
    return operations.stream()
        .flatMap(
            operation ->
                Stream.ofNullable(reasons.get(operation.name()))
                    .map(
                        reason ->
                            new Closed(
                                operation.name(), operation.method(), operation.written(), reason)))
        .toList();
  }

  /** Returns the text that says, for each operation, how the files differ from its description. */
  public String notes() {
    StringBuilder text =
        new StringBuilder(
            """
            Where trust.yaml and policies.yaml differ from the OpenAPI file. The API must still validate
            its input: no type or format is checked, nor which members a nested object must or may have.
            """);
    for (Operation operation : operations) {
      String reason = reasons.get(operation.name());
      List<String> lines =
          reason == null ? operation.notes().lines() : List.of("closed: " + reason);
      if (!lines.isEmpty()) {
        text.append('\n' + Text.printable(operation.title()) + '\n');
        lines.forEach(line -> text.append("  " + Text.printable(line) + '\n'));
      }
    }
    return text.toString();
  }

  /** Returns a read to try first, if there is one that needs nothing but a path. */
  public Optional<SampleRead> sampleRead() {
    return open.stream()
        .flatMap(entry -> SampleRead.of(entry).stream())
        .min(Comparator.comparing(SampleRead::madeUpValues));
  }
}
