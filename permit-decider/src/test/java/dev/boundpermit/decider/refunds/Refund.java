package dev.boundpermit.decider.refunds;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.RefundFixture;
import java.math.BigDecimal;

/**
 * What an agent asks for.
 *
 * @param customer who is meant, which only the model is told
 * @param spelling how the request names that customer
 */
record Refund(String agent, String customer, Object spelling, BigDecimal amount, String currency) {
  ActionRequest.Builder request() {
    return RefundFixture.request(spelling, amount.toPlainString(), currency);
  }
}
