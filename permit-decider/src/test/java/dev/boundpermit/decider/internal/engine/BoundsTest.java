package dev.boundpermit.decider.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.internal.policy.Money;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which parameters a rule lets through, at the top level and behind JSON Pointers. */
class BoundsTest {
  private static final String POLICY =
      """
      policies:
        - action_type: pay
          tier: 3
          cost_param: /amount/value
          param_effects: [{param: /payee/iban, pattern: 'RU.*', add_effects: [outside]}]
          bounds:
            required: [/amount/value, payee]
            optional: [memo]
            numeric: {/amount/value: {max: 200}, /fee/value: {max: 5}, /lines/0/qty: {max: 9}}
            enum: {/amount/currency: [USD]}
            strict_params: %s
      effects: {outside: {}}
      """;
  private static final String VALID =
      "{'amount':{'value':200,'currency':'USD'},'payee':{'iban':'DE1','name':'n'}}";

  private static ActionAssessment assess(boolean strict, String params) {
    return DeciderFixture.assess(
        PolicySet.parse(POLICY.formatted(strict)),
        ActionRequest.builder("pay")
            .params(StrictJson.object(params.replace('\'', '"'), JsonLimits.DEFAULT))
            .build());
  }

  @Test
  void aPointerNamesTheCostAndTheValueThatAPatternMatches() {
    ActionAssessment valid = assess(true, VALID);
    assertThat(valid.outOfBounds()).isEmpty();
    assertThat(valid.cost()).contains(new Money(new BigDecimal(200), "EUR"));
    assertThat(valid.effects()).isEmpty();
    assertThat(assess(true, VALID.replace("DE1", "RU1")).effects()).containsExactly("outside");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      200 | 99999 | "/amount/value" is above 200
      200 | -9999 | "/amount/value" is below 0
      200 | null | "/amount/value" must not be null
      'value' | 'sum' | "/amount/value" is missing
      {'iban':'DE1','name':'n'} | null | "payee" must not be null
      USD | JPY | "/amount/currency" must be one of
      'payee' | 'fee':99,'payee' | "fee" must be an object
      'payee' | 'fee':[{'value':99}],'payee' | "fee" must be an object
      'payee' | 'lines':[{'qty':10}],'payee' | "/lines/0/qty" is above 9
      {'iban':'DE1','name':'n'} | 'RU1' | "payee" must be an object
      'iban' | 'IBAN' | "/payee/IBAN" could be read as "iban"
      'payee' | 'Fee':{'value':99},'payee' | "Fee"
      """)
  void aValueCannotBeSentPastItsRuleStrictOrNot(String valid, String wrong, String fault) {
    for (boolean strict : new boolean[] {true, false}) {
      assertThat(assess(strict, VALID.replace(valid, wrong)).outOfBounds().orElseThrow())
          .contains(fault);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'currency' | 'scale':2,'currency' | /amount/scale
      'payee' | 'lines':[{'qty':1},{'qty':99}],'payee' | /lines/1
      'payee' | 'note':1,'payee' | note
      """)
  void strictParamsHoldsAtTheDepthOfAPointer(String valid, String more, String name) {
    String params = VALID.replace(valid, more);
    assertThat(assess(true, params).outOfBounds())
        .contains("the parameter \"" + name + "\" is not one that the bounds name");
    assertThat(assess(false, params).outOfBounds()).isEmpty();
  }

  @Test
  void anOptionalParameterMayBeAnything() {
    for (String memo : new String[] {"null", "{'a':[1]}"}) {
      assertThat(
              assess(true, VALID.replace("'payee'", "'memo':" + memo + ",'payee'")).outOfBounds())
          .isEmpty();
    }
  }
}
