package dev.boundpermit.decider;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/**
 * Dependencies point one way: from the public API to proof, anchor, webhook, engine, store, ledger,
 * policy and tlog, in that order.
 *
 * <p>There is one exception. The internal packages may use the public API's enums, such as {@link
 * Reason}, because copies of them would have to be kept in step. The enums use nothing else of the
 * decider, so no cycle can pass through them.
 */
class ArchitectureTest {
  private static final String API = "dev.boundpermit.decider";
  private static final String INTERNAL = API + ".internal..";

  /** Each may use those after it. */
  private static final String[] LAYERS = {
    API + ".proof..",
    API + ".internal.anchor..",
    API + ".internal.webhook..",
    API + ".internal.engine..",
    API + ".internal.store..",
    API + ".internal.ledger..",
    API + ".internal.policy..",
    API + ".internal.tlog.."
  };

  private static final DescribedPredicate<JavaClass> API_ENUM =
      describe(
          "an enum of the public API",
          type -> type.getPackageName().equals(API) && type.getBaseComponentType().isEnum());

  private static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes");

  @Test
  void noInternalPackageUsesOneAboveIt() {
    for (int layer = 1; layer < LAYERS.length; layer++) {
      noClasses()
          .that()
          .resideInAPackage(LAYERS[layer])
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(Arrays.copyOf(LAYERS, layer))
          .check(CLASSES);
    }
  }

  @Test
  void everyInternalPackageHasAPlaceInThatOrder() {
    classes().that().resideOutsideOfPackage(API).should().resideInAnyPackage(LAYERS).check(CLASSES);
  }

  @Test
  void internalPackagesUseOnlyTheEnumsOfThePublicApi() {
    noClasses()
        .that()
        .resideInAnyPackage(LAYERS)
        .should()
        .dependOnClassesThat(resideInAPackage(API).and(not(API_ENUM)))
        .check(CLASSES);
  }

  @Test
  void thoseEnumsUseNothingElseOfTheDecider() {
    noClasses()
        .that(API_ENUM)
        .should()
        .dependOnClassesThat(resideInAnyPackage(API, INTERNAL).and(not(API_ENUM)))
        .check(CLASSES);
  }

  @Test
  void theRootPackageHoldsOnlyThePublicApi() {
    classes()
        .that()
        .resideInAPackage(API)
        .and()
        .areTopLevelClasses()
        .and()
        .doNotHaveSimpleName("package-info")
        .should()
        .bePublic()
        .check(CLASSES);
  }
}
