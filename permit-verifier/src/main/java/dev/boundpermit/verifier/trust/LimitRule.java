package dev.boundpermit.verifier.trust;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.rule.RuleLabel;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A rule of step 12 that is made of limits on the action. Unlike an issuer's limits it holds for
 * every issuer, and can be observed before it is enforced. Immutable.
 */
public final class LimitRule {
  private final RuleLabel label;
  private final Map<String, List<Limit>> limits;

  private LimitRule(Builder builder) {
    label = builder.label;
    limits = Collections.unmodifiableMap(new LinkedHashMap<>(builder.limits));
  }

  /**
   * Starts a rule. Its name and version are in each of its events: from 1 to 64 letters, digits and
   * {@code . _ - / : +}.
   */
  public static Builder builder(String name, String version, Mode mode) {
    return new Builder(new RuleLabel(name, version, mode));
  }

  /** Returns its name. */
  public String name() {
    return label.name();
  }

  /** Returns its version. */
  public String version() {
    return label.version();
  }

  /** Returns what its answer counts for. */
  public Mode mode() {
    return label.mode();
  }

  /** Returns the limits, by action type. For any other type the rule does not run. */
  public Map<String, List<Limit>> limits() {
    return limits;
  }

  /** Collects a rule. A wrong setting is an {@code IllegalArgumentException}. */
  public static final class Builder {
    private final RuleLabel label;
    private final Map<String, List<Limit>> limits = new LinkedHashMap<>();

    private Builder(RuleLabel label) {
      this.label = label;
    }

    /** Demands that each action of this type is within all of these. */
    @CanIgnoreReturnValue
    public Builder limit(String actionType, Limit... all) {
      if (all.length == 0) {
        throw new FormatException("a rule needs at least one limit for each of its types");
      } else if (limits.putIfAbsent(actionType, Limit.listOf(all)) != null) {
        throw new FormatException("the type " + quote(actionType) + " is given twice");
      }
      return this;
    }

    /** Returns the rule. */
    public LimitRule build() {
      if (limits.isEmpty()) {
        throw new FormatException("a rule needs limits for at least one action type");
      }
      return new LimitRule(this);
    }
  }
}
