package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.boundpermit.testvectors.internal.CaseFiles;
import dev.boundpermit.testvectors.internal.CommandGrader;
import dev.boundpermit.testvectors.internal.Grade;
import dev.boundpermit.testvectors.internal.Grades;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Holds the marks, and the scores in the README, to the real onedoor. */
@Tag("slow")
class OnedoorGradesTest {
  @Test
  void onedoorPassesEveryReferenceCaseAndScoresAsTheReadmeSays() throws Exception {
    String python = System.getenv("ONEDOOR_PYTHON");
    assumeTrue(python != null, "ONEDOOR_PYTHON does not name a Python that has onedoor");
    Map<Marks, List<Grade>> grades =
        new CommandGrader("'" + python + "' -B onedoor/answer.py", Duration.ofMinutes(1))
            .grade(CaseFiles.in(Path.of("cases"))).stream()
                .collect(Collectors.groupingBy(grade -> Marks.of(grade.vector().id())));
    assertThat(new Grades(grades.get(Marks.REFERENCE)).failures())
        .map(grade -> grade.vector().id())
        .isEmpty();
    assertThat(Files.readString(Path.of("README.md")))
        .contains(grades.values().stream().map(OnedoorGradesTest::cells).toList());
  }

  private static String cells(List<Grade> grades) {
    int ours =
        (int)
            grades.stream()
                .filter(grade -> grade.vector().failure(MemoryConsumeStore.create()).isEmpty())
                .count();
    return "| %d | %d | %d |"
        .formatted(grades.size(), ours, grades.size() - new Grades(grades).failures().size());
  }
}
