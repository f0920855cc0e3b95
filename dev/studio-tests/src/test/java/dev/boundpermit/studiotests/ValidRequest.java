package dev.boundpermit.studiotests;

import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.util.Map;

/** A request that a route carries out, if the one who sends it may use that route. */
record ValidRequest(String method, String target, Map<String, String> form) {
  /** Makes whatever the route needs, such as a proposal or a draft. */
  static ValidRequest to(String route, LocalStudio studio) throws IOException {
    Shop shop = studio.shop;
    shop.decider.setKillSwitch(false, Shop.OPERATOR);
    shop.ratify(Shop.POLICIES);
    String method = route.substring(0, route.indexOf(' '));
    String path = route.substring(method.length() + 1);
    String changed = Shop.withThreshold(1500);
    long id =
        switch (path.replaceFirst("/\\{id}.*", "/")) {
          case "/approvals/" -> shop.transfer(3000);
          case "/decisions/" -> shop.transfer(10);
          case "/drafts/" -> studio.newDraft(changed);
          case "/versions/" -> shop.decider.versions().receipts().get(0).id();
          default -> 0;
        };
    String target = path.replace("{id}", Long.toString(id));
    if (method.equals("GET")) {
      return new ValidRequest(
          method, path.equals("/principal") ? "/principal?name=clerk" : target, Map.of());
    }
    String unique = "new-" + shop.decider.ledger().size();
    Map<String, String> form =
        switch (path) {
          case "/sign-in" -> Map.of("key", shop.keyOf("auditor"));
          case "/sign-out", "/drafts/{id}/merge" -> Map.of();
          case "/kill-switch" -> Map.of("state", "on");
          case "/approvals/{id}" -> Map.of("answer", "grant");
          case "/decisions/{id}/release" -> Map.of("checked", "on");
          case "/drafts", "/principals" -> Map.of("name", unique, "role", "AUDIT");
          case "/drafts/{id}", "/drafts/{id}/check" ->
              Map.of("revision", "1", "yaml", Shop.withThreshold(1000));
          case "/drafts/{id}/delete" -> Map.of("revision", "1");
          case "/drafts/{id}/rule" -> Map.of("action_type", "vouchers.issue", "tier", "3");
          case "/drafts/{id}/rule/remove" -> Map.of("revision", "1", "rule", "orders.read");
          case "/drafts/{id}/try" -> Map.of("caller", Shop.AGENT, "action_type", "orders.read");
          case "/drafts/{id}/backtest" -> Map.of("action", "cancel");
          case "/drafts/{id}/ratify" ->
              Map.of("version", Shop.versionOf(changed), "replaces", shop.versionInForce());
          case "/principal" ->
              Map.of(
                  "name", "clerk",
                  "read",
                      HttpVisitor.hidden(
                          studio.visitor("lead").get("/principal?name=clerk"), "read"),
                  "action", "change",
                  "role", "APPROVE",
                  "groups", unique);
          default -> throw new AssertionError("write a valid form for " + route);
        };
    return new ValidRequest(method, target, form);
  }

  Reply sendAs(HttpVisitor visitor) throws IOException {
    return method.equals("GET") ? visitor.get(target) : visitor.post(target, form);
  }
}
