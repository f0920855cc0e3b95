package dev.boundpermit.server.studio.edit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.PolicySet;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DraftMergeTest {
  private static final SampleFile FILE = SampleFile.BLOCK;

  @Property(seed = "19")
  void anUntouchedDraftBecomesTheVersionInForce(
      @ForAll SampleFile base, @ForAll SampleFile inForce) {
    DraftMerge merge = new DraftMerge(base.yaml, base.policies(), inForce.policies());

    assertThat(PolicySet.parse(merge.yaml())).isEqualTo(inForce.policies());
    assertThat(merge.isWhole()).isTrue();
  }

  @Test
  void bothChangesAndAllCommentsAreKept() {
    String own = FILE.yaml.replace("max: 90", "max: 50");

    DraftMerge merge =
        new DraftMerge(own, FILE.policies(), PolicySet.parse(FILE.yaml.replace("sales", "ops")));

    assertThat(PolicySet.parse(merge.yaml()))
        .isEqualTo(PolicySet.parse(own.replace("sales", "ops")));
    assertThat(SampleFile.commentsOf(merge.yaml())).isEqualTo(SampleFile.commentsOf(own));
    assertThat(merge.isWhole()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"max: 90/max: 10", "action_type: pay/action_type: send"})
  void whereBothChangedOneThingTheDraftsStaysAndThatIsSaid(String theirs) {
    String own = FILE.yaml.replace("max: 90", "max: 50");
    List<String> change = List.of(theirs.split("/", -1));

    DraftMerge merge =
        new DraftMerge(
            own, FILE.policies(), PolicySet.parse(FILE.yaml.replace(change.get(0), change.get(1))));

    assertThat(SampleFile.dataOf(merge.yaml()).rule("pay"))
        .isEqualTo(SampleFile.dataOf(own).rule("pay"));
    assertThat(merge.isWhole()).isFalse();
  }
}
