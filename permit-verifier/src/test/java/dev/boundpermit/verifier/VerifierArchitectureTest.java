package dev.boundpermit.verifier;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.constructors;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import dev.boundpermit.verifier.http.VerifiedCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds the direction of the module's dependencies. Each package is one layer, with two exceptions
 * that released names force:
 *
 * <ul>
 *   <li>Four public enums of the root package are a layer of their own, at the bottom, because a
 *       step must name itself and its reason. No package below the root uses anything else of it.
 *   <li>The package {@code store} is two layers: the contract of a store is below {@code
 *       internal.store}, and the built-in stores are above it.
 * </ul>
 */
class VerifierArchitectureTest {
  private static final String ROOT = "dev.boundpermit.verifier";
  private static final Set<String> ENUMS =
      Set.of("Step", "Reason", "Dependency", "StatusCheck$Status");
  private static final Set<String> STORE_CONTRACT =
      Set.of(
          "ConsumeStore",
          "QueuedConsumeStore",
          "ConsumeStoreException",
          "Reservation",
          "ReserveResult",
          "StoredReservation",
          "Completion",
          "CompletionFormat",
          "Outcome");

  /** Each layer, with the layers that it may use. */
  private static final Map<String, String> MAY_USE =
      Map.ofEntries(
          Map.entry("enums", ""),
          Map.entry("internal.action", ""),
          Map.entry("internal.rule", ""),
          Map.entry("internal.http", "enums internal.action trust"),
          Map.entry("http", "root enums internal.action internal.http store-contract trust"),
          Map.entry("store-contract", ""),
          Map.entry("trust", "internal.action internal.rule"),
          Map.entry("internal.store", "store-contract"),
          Map.entry("store", "store-contract internal.store"),
          Map.entry("internal.context", "enums internal.rule store-contract trust"),
          Map.entry("internal.derivation", "internal.action trust internal.context"),
          Map.entry("route", "trust internal.context internal.derivation"),
          Map.entry(
              "internal.step",
              "enums internal.action internal.rule trust internal.context internal.derivation"),
          Map.entry("internal.fetch", "enums trust internal.context"),
          Map.entry("internal.audit", "enums internal.rule store-contract trust internal.context"),
          Map.entry(
              "internal.recording", "enums internal.rule trust internal.context internal.fetch"),
          Map.entry(
              "root",
              "enums internal.rule store-contract store internal.store trust internal.context internal.step internal.fetch internal.audit internal.recording internal.http"));

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(ROOT);

  @Test
  void eachLayerUsesOnlyTheLayersListedForIt() {
    assertThat(CLASSES.stream().map(VerifierArchitectureTest::layerOf).distinct())
        .containsExactlyInAnyOrderElementsOf(MAY_USE.keySet());
    for (JavaClass type : CLASSES) {
      String layer = layerOf(type);
      List<String> allowed = List.of((layer + ' ' + MAY_USE.get(layer)).split(" "));
      assertThat(
              type.getDirectDependenciesFromSelf().stream()
                  .filter(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
                  .filter(use -> !allowed.contains(layerOf(use.getTargetClass()))))
          .isEmpty();
    }
  }

  @Test
  void theLayersFormNoCycle() {
    SliceAssignment layers =
        new SliceAssignment() {
          @Override
          public SliceIdentifier getIdentifierOf(JavaClass type) {
            return type.getPackageName().startsWith(ROOT)
                ? SliceIdentifier.of(layerOf(type))
                : SliceIdentifier.ignore();
          }

          @Override
          public String getDescription() {
            return "the verifier's layers";
          }
        };
    slices().assignedFrom(layers).should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void onlyTheRootPackageCanConstructAVerdict() {
    constructors()
        .that()
        .areDeclaredInClassesThat()
        .implement(Verdict.class)
        .should()
        .notBePublic()
        .andShould()
        .notBeProtected()
        .check(CLASSES);
    // A VerifiedCall only hands on the verdict that it was given.
    noMethods()
        .that()
        .arePublic()
        .and()
        .areNotDeclaredIn(VerifiedCall.class)
        .should()
        .haveRawReturnType(Verified.class)
        .check(CLASSES);
  }

  @Test
  void theRootPackageHasAtMost45Files() throws IOException {
    try (Stream<Path> entries = Files.list(Path.of("src/main/java", ROOT.replace('.', '/')))) {
      assertThat(entries.filter(Files::isRegularFile).count()).isBetween(1L, 45L);
    }
  }

  private static String layerOf(JavaClass type) {
    String name = type.getBaseComponentType().getName().substring(ROOT.length() + 1);
    int dot = name.lastIndexOf('.');
    if (dot < 0) {
      return ENUMS.contains(name) ? "enums" : "root";
    }
    String subject = name.substring(0, dot);
    String outerClass = name.substring(dot + 1).replaceFirst("\\$.*", "");
    return subject.equals("store") && STORE_CONTRACT.contains(outerClass)
        ? "store-contract"
        : subject;
  }
}
