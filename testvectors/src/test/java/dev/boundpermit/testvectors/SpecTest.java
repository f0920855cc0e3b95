package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.MutableRequest;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds SPEC.md and the vectors to each other. */
class SpecTest {
  private static final Pattern CODE = Pattern.compile("`([^`]+)`");

  /** A row of a table whose last column names vectors. */
  private record Rule(String text, List<String> outcomes, List<String> citations) {}

  private static final Map<String, String> CASES = new TreeMap<>();
  private static final List<Rule> RULES = new ArrayList<>();
  private static String spec;

  @BeforeAll
  static void read() throws IOException {
    spec = Files.readString(Path.of("../SPEC.md"));
    Vectors.generate().forEach((file, text) -> CASES.put(file.replace(".json", ""), text));
    boolean inTable = false;
    for (String line : spec.lines().toList()) {
      if (inTable && line.startsWith("| ")) {
        List<String> cells = List.of(line.split("\\|", 0));
        RULES.add(
            new Rule(
                line,
                cells.size() == 4 ? codes(cells.get(2)) : List.of(),
                codes(cells.get(cells.size() - 1))));
      }
      inTable = line.endsWith("| Vectors |") || (inTable && line.startsWith("|"));
    }
  }

  @Test
  void everyRuleCitesVectorsThatExist() {
    assertThat(RULES)
        .isNotEmpty()
        .allSatisfy(
            rule -> {
              assertThat(rule.citations()).as(rule.text()).isNotEmpty();
              rule.citations()
                  .forEach(citation -> assertThat(cited(citation)).as(citation).isNotEmpty());
            });
  }

  @Test
  void everyVectorIsCited() {
    assertThat(CASES.keySet()).isSubsetOf(RULES.stream().flatMap(SpecTest::cited).toList());
  }

  @Test
  void whatARuleGivesIsExpectedByOneOfItsVectors() {
    assertThat(RULES)
        .allSatisfy(
            rule ->
                assertThat(cited(rule).flatMap(SpecTest::outcomes))
                    .as(rule.text())
                    .containsAll(rule.outcomes()));
  }

  @Test
  void everyReasonHasARuleAndSoAVector() {
    List<String> ruled = RULES.stream().flatMap(rule -> rule.outcomes().stream()).toList();

    assertThat(Reason.values()).extracting(Reason::code).isSubsetOf(ruled);
    // A case can bring no code of its own, so none can make a type's rule, the verifier, a log or
    // a signer fail.
    assertThat(
            EnumSet.complementOf(
                EnumSet.of(
                    Dependency.ACTION_RULE,
                    Dependency.INTERNAL,
                    Dependency.AUDIT_LOG,
                    Dependency.CONFIRMATION_KEY)))
        .extracting(Dependency::code)
        .isSubsetOf(ruled);
  }

  @Test
  void theWorkedExampleIsTheVectorCalledValid() {
    RequestDraft valid = new RequestDraft("valid").claim("jti", "p-0001");
    MutableRequest wire = valid.wire();

    assertThat(CASES.get("valid")).contains(wire.get("Signature"));
    assertThat(block("claims.json").replaceAll("\\s", "")).isEqualTo(JsonTrees.write(valid.claims));
    assertThat(block("base.txt")).isEqualTo(valid.signatureBase(wire));
    assertThat(block("request.http")).contains(valid.token(), wire.get("Signature"));
  }

  private static String block(String title) {
    String opening = " title=\"" + title + "\"\n";
    int start = spec.indexOf(opening) + opening.length();
    return spec.substring(start, spec.indexOf("\n```", start));
  }

  private static List<String> codes(String cell) {
    return CODE.matcher(cell).results().map(code -> code.group(1)).toList();
  }

  private static Stream<String> cited(Rule rule) {
    return rule.citations().stream().flatMap(SpecTest::cited);
  }

  private static Stream<String> cited(String citation) {
    return CASES.keySet().stream()
        .filter(Pattern.compile(citation.replace("*", ".*")).asMatchPredicate());
  }

  private static Stream<String> outcomes(String id) {
    return Pattern.compile("\"(?:reason|dependency)\": ?\"([^\"]+)\"")
        .matcher(CASES.get(id))
        .results()
        .map(found -> found.group(1));
  }
}
