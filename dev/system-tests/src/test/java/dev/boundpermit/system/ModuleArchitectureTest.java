package dev.boundpermit.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the direction of dependencies between modules, as docs/architecture.md gives it. */
@Tag("once")
class ModuleArchitectureTest {
  private static final String ROOT = "dev.boundpermit.";
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.boundpermit");

  @ParameterizedTest
  @CsvSource({
    "core, core issuer verifier decider agent servlet redis testkit server testvectors cli fixtures",
    "issuer, issuer decider agent server testvectors cli fixtures",
    "verifier, verifier servlet redis testkit server testvectors cli fixtures",
    "decider, decider agent server cli",
    "agent, agent server cli",
    "servlet, servlet",
    "server, server cli",
    "cli, cli"
  })
  void aModuleIsUsedOnlyByThoseAboveIt(String module, String users) {
    classes()
        .that()
        .resideInAPackage(ROOT + module + "..")
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAnyPackage(
            Stream.of(users.split(" ")).map(user -> ROOT + user + "..").toArray(String[]::new))
        .check(CLASSES);
  }

  @Test
  void serversAndCommandsUseOnlyThePublicApiOfTheDecider() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + "decider..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(ROOT + "decider.internal..")
        .check(CLASSES);
  }

  @Test
  void onlyTheServersUseJetty() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + "server..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.eclipse.jetty..")
        .check(CLASSES);
  }
}
