package dev.boundpermit.server.studio.edit;

import dev.boundpermit.decider.PolicySet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Valid policy files, in each of the ways in which people write them. */
enum SampleFile {
  BLOCK(
      """
      # c1 💶
      policies: # c2
      # c3
      - action_type: pay # c4
        tier: 2
        dry_run: false # c5
        no_undo: >
          it is # paid
          at once
        callers:
        # c6
        - support # c7
        - sales
        bounds:
          required:
            - amount # c8
          # c9
          numeric:
            amount:
              max: 90 # c10

      # c11
      - tier: 3
        action_type: "look"
        callers: [support] # c12"""),
  FLOW(
      """
      # c1
      policies: [
        {callers: [support, # c2
                   sales], # c3
         action_type: pay, tier: 2, dry_run: false, no_undo: 'it''s # paid',
         bounds: {required: [amount]} # c4
        }, # c5
        {action_type: look, tier: 3,}, # c6
      ]
      """),
  JSON(
      """
      # c1
      {
        "policies": [
          {"action_type":"pay", "tier":2, "dry_run":false, "no_undo":"paid", # c2
           "callers":["support"], "bounds":{"required":["amount"]}},
          # c3
          {"action_type":"look","tier":3}
        ]
      }
      """),
  EVERY_SETTING(everySetting());

  final String yaml;

  SampleFile(String yaml) {
    this.yaml = yaml;
  }

  PolicySet policies() {
    return PolicySet.parse(yaml);
  }

  /** Gives each line a comment. */
  private static String everySetting() {
    try {
      List<String> lines =
          Files.readAllLines(Path.of("../permit-decider/src/test/resources/every-setting.yaml"));
      return IntStream.range(0, lines.size())
          .mapToObj(i -> lines.get(i) + " # c" + i + '\n')
          .collect(Collectors.joining());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<String> commentsOf(String yaml) {
    return Pattern.compile("# c[0-9]+.*").matcher(yaml).results().map(one -> one.group()).toList();
  }

  static PolicyData dataOf(String yaml) {
    return PolicyData.of(PolicySet.parse(yaml));
  }
}
