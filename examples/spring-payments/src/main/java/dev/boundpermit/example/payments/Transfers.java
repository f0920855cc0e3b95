package dev.boundpermit.example.payments;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.Verified;
import java.sql.Connection;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Books a transfer and stores its answer, in one transaction. */
@RestController
class Transfers {
  private final JdbcTemplate jdbc;

  Transfers(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  @PostMapping("/v1/accounts/{account}/transfers")
  @Transactional
  void transfer(Verified verified) {
    Action action = verified.action();
    String id = UUID.randomUUID().toString();
    jdbc.update(
        "INSERT INTO transfer VALUES (?, ?, ?, ?, ?)",
        id,
        verified.permit().id(),
        action.string("account"),
        action.string("payee"),
        action.decimal("amount_eur"));
    // The filter sends this once the transaction has committed.
    Response paid = Response.json(201, "{\"transfer\":\"" + id + "\"}");
    jdbc.execute((Connection transaction) -> verified.effected(transaction, id, paid));
  }
}
