package dev.boundpermit.server.studio.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Clock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DraftsTest {
  @TempDir Path folder;
  private StudioDatabase database;
  private Drafts drafts;

  @BeforeEach
  void open() {
    database = StudioDatabase.sqlite(folder.resolve("studio.db"));
    drafts = new Drafts(database, Clock.systemUTC());
  }

  @AfterEach
  void close() {
    database.close();
  }

  @Test
  void whatWasReadBeforeAnotherSaveNeitherSavesNorDeletes() {
    Draft read = drafts.latest(drafts.create("name", "base", "first", "a")).orElseThrow();

    assertThat(drafts.save(read, "newer", "theirs", "b")).isTrue();
    assertThat(drafts.save(read, "base", "mine", "a")).isFalse();
    assertThat(drafts.delete(read.id(), read.revision())).isFalse();

    close();
    open();
    assertThat(drafts.latest(read.id()).orElseThrow())
        .extracting(Draft::yaml, Draft::base, Draft::savedBy)
        .containsExactly("theirs", "newer", "b");
    assertThat(drafts.revision(read.id(), 1).map(Draft::yaml)).contains("first");
  }

  @Test
  void theIdOfADeletedDraftIsNotUsedAgain() {
    long id = drafts.create("name", "base", "first", "a");

    assertThat(drafts.delete(id, 1)).isTrue();

    assertThat(drafts.list()).isEmpty();
    assertThat(drafts.create("name", "base", "second", "a")).isGreaterThan(id);
  }

  @Test
  void aLaterFormatIsRefused() {
    database.write(sql -> sql.update("UPDATE boundpermit_studio SET format_version = 2"));

    assertThatThrownBy(this::open).hasMessageContaining("format version 2");
  }
}
