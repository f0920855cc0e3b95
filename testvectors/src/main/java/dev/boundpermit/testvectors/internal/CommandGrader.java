package dev.boundpermit.testvectors.internal;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Grades a command that speaks the answer protocol. A case that it does not answer fails, and it is
 * started anew for the rest.
 */
public record CommandGrader(String command, Duration limit) {
  /**
   * A command that has never answered is given up after 30 tries. A try that times out counts as
   * ten.
   */
  private static final int MAX_TRIES_WITHOUT_AN_ANSWER = 30;

  private static final int TRIES_PER_TIMEOUT = 10;

  public List<Grade> grade(List<Case> cases) throws IOException, InterruptedException {
    List<Grade> grades = new ArrayList<>();
    int tries = 0;
    boolean hasAnswered = false;
    while (grades.size() < cases.size() && (hasAnswered || tries < MAX_TRIES_WITHOUT_AN_ANSWER)) {
      List<Case> rest = cases.subList(grades.size(), cases.size());
      try (GradedCommand candidate =
          GradedCommand.start(command, rest.stream().map(Case::question).toList())) {
        for (Case vector : rest) {
          grades.add(new Grade(vector, vector.failure(answerTo(vector, candidate))));
          hasAnswered = true;
        }
      } catch (TimeoutException | FormatException e) {
        tries += e instanceof TimeoutException ? TRIES_PER_TIMEOUT : 1;
        grades.add(
            new Grade(cases.get(grades.size()), Optional.of(Objects.toString(e.getMessage()))));
      }
    }
    for (Case vector : cases.subList(grades.size(), cases.size())) {
      grades.add(new Grade(vector, Optional.of("not asked, since the command never answered")));
    }
    return grades;
  }

  private Map<String, @Nullable Object> answerTo(Case vector, GradedCommand candidate)
      throws TimeoutException, InterruptedException {
    String line = candidate.nextLine(limit);
    Map<String, @Nullable Object> answer;
    try {
      answer = StrictJson.object(line, JsonLimits.DEFAULT);
    } catch (FormatException e) {
      throw e.at("the answer " + quote(line));
    }
    if (!vector.id().equals(answer.get("id"))) {
      throw new FormatException("the answer is for the id " + JsonWriter.brief(answer.get("id")));
    }
    return answer;
  }
}
