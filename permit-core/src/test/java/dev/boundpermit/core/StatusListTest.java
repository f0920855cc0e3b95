package dev.boundpermit.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.jws.StatusList;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatusListTest {
  @Test
  void theDraftsListsReadAsItSays() throws IOException {
    Object file = PublicData.json(PublicData.folder("status-list").resolve("lists.json"));
    assertThat(PublicData.list(PublicData.map(file).get("lists")))
        .hasSizeGreaterThanOrEqualTo(4)
        .allSatisfy(
            element -> {
              Map<?, ?> vector = PublicData.map(element);
              StatusList list = StatusList.read(vector.get("status_list"));
              int[] expected = new int[((BigInteger) vector.get("entries")).intValue()];
              PublicData.map(vector.get("values"))
                  .forEach(
                      (index, value) ->
                          expected[Integer.parseInt((String) index)] =
                              ((BigInteger) value).intValue());
              assertThat(
                      Arrays.mismatch(
                          IntStream.range(0, list.size()).map(list::get).toArray(), expected))
                  .isEqualTo(-1);
            });
  }

  @Test
  void aMarkChangesOneEntryAndIsNeverTakenBack() {
    StatusList list = new StatusList(2, new byte[2]);
    list.mark(3, StatusList.MANDATE_REVOKED);
    list.mark(3, StatusList.REVOKED);
    list.mark(4, StatusList.REVOKED);
    assertThat(IntStream.range(0, 8).map(StatusList.read(list.claim())::get))
        .containsExactly(0, 0, 0, 3, 1, 0, 0, 0);
  }

  @Test
  void aListMayInflateToItsLimitAndNoFurther() {
    assertThat(StatusList.read(new StatusList(1, new byte[StatusList.MAX_BYTES]).claim()).size())
        .isEqualTo(1 << 24);
    assertThatThrownBy(
            () -> StatusList.read(new StatusList(1, new byte[StatusList.MAX_BYTES + 1]).claim()))
        .hasMessageContaining("inflated list is larger than");
  }
}
