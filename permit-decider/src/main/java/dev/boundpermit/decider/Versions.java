package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.policy.Changes;
import dev.boundpermit.decider.internal.policy.Rules;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** The policies in force, those before them, and how they are changed. */
public final class Versions {
  private final Books books;

  Versions(Books books) {
    this.books = books;
  }

  /** Returns the policies in force. */
  public PolicySet current() {
    return new PolicySet(books.read(Book::rules));
  }

  /** Returns a version that was ratified, or throws {@link DeciderException}. */
  public PolicySet get(String version) {
    return new PolicySet(books.read(book -> Books.load(book.sql, version)));
  }

  /** Returns the receipt of every ratification, the oldest first. */
  public List<Receipt> receipts() {
    return books.read(
        book ->
            List.copyOf(
                book.sql.list(
                    "SELECT seq, line FROM boundpermit_version JOIN boundpermit_ledger USING (seq) ORDER BY seq",
                    row -> new Receipt(new Row(row.getLong(1), row.getString(2))))));
  }

  /**
   * Decides every past request again under other policies, with the caps counted afresh, and hands
   * over those that go otherwise. It changes nothing.
   *
   * @return how many decisions were made again
   */
  @CanIgnoreReturnValue
  public long rehearse(PolicySet draft, Consumer<Divergence> otherwise) {
    return rehearse(draft, otherwise, unused -> {});
  }

  /**
   * Does the same, and also hands over the decisions that cannot be made again: denials and dry
   * runs of requests so long that the ledger kept only their start.
   */
  @CanIgnoreReturnValue
  public long rehearse(
      PolicySet draft, Consumer<Divergence> otherwise, Consumer<Decision> notReplayed) {
    return new Rehearsal(draft.rules, otherwise, notReplayed).run(new Pages(books));
  }

  /**
   * Puts policies in force on every node, and revokes the status-checked permits whose rule
   * changes.
   *
   * @param name who ratifies
   * @throws DeciderException if they are in force already
   */
  @CanIgnoreReturnValue
  public Receipt ratify(PolicySet policies, String name) {
    String by = Inputs.name("the ratifier's name", name);
    return books.write(book -> ratify(book, policies.rules, by));
  }

  /**
   * Does the same, unless another version than the one that you compared with has come into force.
   */
  @CanIgnoreReturnValue
  public Receipt ratify(PolicySet policies, String name, String replaces) {
    String by = Inputs.name("the ratifier's name", name);
    return books.write(
        book -> {
          if (!replaces.equals(book.version)) {
            throw DeciderException.conflict(
                "the version in force is " + book.version + ", not " + quote(replaces));
          }
          return ratify(book, policies.rules, by);
        });
  }

  /** Returns the rules in force, unless they may not decide. */
  static Rules usable(Book book) throws SQLException {
    Rules rules = book.rules();
    if (rules.unusable().isPresent()) {
      throw new DeciderException(
          DeciderException.Kind.NOT_RATIFIED,
          rules.unusable().get() + ". It is the version in force, so ratify corrected policies",
          null);
    }
    return rules;
  }

  @CanIgnoreReturnValue
  static Receipt ratify(Book book, Rules rules, String by) throws SQLException {
    if (rules.version().equals(book.version)) {
      throw DeciderException.conflict("version " + book.version + " is in force already");
    }
    if (rules.unusable().isPresent()) {
      throw new DeciderException(DeciderException.Kind.INVALID, rules.unusable().get(), null);
    }
    Changes changes = new Changes(book.rules(), rules);
    Row row =
        book.append(
            Row.Kind.RATIFICATION,
            JsonValues.members(
                "policy_version",
                rules.version(),
                "replaces",
                book.version,
                "by",
                by,
                "kill_switch",
                book.killSwitch,
                "changes",
                changes.sentences(),
                "changed_types",
                changes.touchedTypes(),
                "revoked",
                new Revocations(book).revokeTypes(changes.touchedTypes())));
    book.change(
        "INSERT INTO boundpermit_version VALUES (?, ?, ?)",
        row.seq(),
        rules.version(),
        rules.snapshot());
    return new Receipt(row);
  }
}
