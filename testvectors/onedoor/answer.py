"""Speaks the answer protocol for onedoor's recipient, so that `permit conformance run` grades it.

Every verdict is onedoor's own. This file turns a case into the arguments of its `verify`, and does
what onedoor asks of its integrator: it picks the issuer's key, supplies the comparisons for limits,
reads `created`, and derives the action.
"""

import base64
import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from derivation import derive
from onedoor.permit import jwk, jws, recipient
from onedoor.permit.models import ActionTypeRegistration, IssuerTableEntry, VerificationResult

type Json = dict[str, Any]

NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?")


class Store(recipient.InMemoryConsumeStore):
    """Behaves as the exchange says: it may be down, or leave the request in progress."""

    exchange: Json

    def get(self, iss: str, jti: str) -> recipient.StoredConsumption | None:
        if self.exchange.get("world", {}).get("store") == "down":
            raise OSError("the case says that the store is down")
        return super().get(iss, jti)

    def put(self, iss: str, jti: str, consumption: recipient.StoredConsumption) -> None:
        if self.exchange.get("then") != "open":
            super().put(iss, jti, consumption)


def raw_key(key: Json) -> bytes:
    return base64.urlsafe_b64decode(key["x"] + "=")


def holds(member: object, limit: Json) -> bool:
    """Compares one member of an entry with a limit, whose pointer may lead further into it."""
    value: Any = member
    try:
        for name in limit["at"].split("/")[2:]:
            name = name.replace("~1", "/").replace("~0", "~")
            value = value[int(name) if isinstance(value, list) else name]
    except (LookupError, TypeError, ValueError):
        return False
    if "one_of" in limit and value not in limit["one_of"]:
        return False
    if "min" not in limit and "max" not in limit:
        return True
    if not NUMBER.fullmatch(str(value)):
        return False
    amount = Decimal(str(value))
    return (
        Decimal(str(limit.get("min", amount))) <= amount <= Decimal(str(limit.get("max", amount)))
    )


def within(value: object, limits: object) -> bool:
    return isinstance(limits, list) and all(holds(value, limit) for limit in limits)


def limits_by_member(limits: list[Json]) -> Json:
    members: Json = {}
    for limit in limits:
        members.setdefault(limit["at"].split("/")[1], []).append(limit)
    return members


def issuer_entry(issuer: Json, world: Json, kid: object) -> IssuerTableEntry:
    """onedoor pins one key for each issuer, so it is given the one that the permit names."""
    keys = issuer.get("keys", world.get("key_sets", {}).get(issuer.get("jwks_uri"), {}).get("keys"))
    usable = [key for key in keys or [] if isinstance(key, dict) and "x" in key and "d" not in key]
    named = [key for key in usable if key.get("kid") == kid]
    named += [key for key in usable if "kid" not in key]
    return IssuerTableEntry(
        issuer["issuer"],
        raw_key(named[0]) if named else b"",
        frozenset(issuer["may_grant"]),
        {name: limits_by_member(limits) for name, limits in issuer["may_grant"].items()},
        issuer.get("not_after"),
        issuer.get("min_currentness", "time-bounded"),
    )


def presenters(trust: Json, world: Json) -> dict[str, bytes]:
    published = world.get("key_sets", {}).get(trust.get("presenter_jwks_uri"), {}).get("keys", [])
    keys = [raw_key(key) for key in trust.get("presenter_keys", []) + published]
    found = {name: raw_key(key) for name, key in world.get("presenter_directory", {}).items()}
    return found | {jwk.thumbprint(key): key for key in keys}


def unless_error(answer: str) -> str:
    if answer == "error":
        raise OSError("the case says that this hook fails")
    return answer


def evaluator(ruling: Json) -> Callable[[object], recipient.MandateEvaluation]:
    return lambda _: recipient.MandateEvaluation(unless_error(ruling["verdict"]), ruling["digest"])


def received(request: Json, trust: Json) -> recipient.RecipientRequest:
    def field(wanted: str) -> str | None:
        lines = [value.strip() for name, value in request["headers"] if name.lower() == wanted]
        return ", ".join(lines) if lines else None

    path, mark, query = request["target"].partition("?")
    body = base64.b64decode(request.get("body_base64", ""))
    created = re.search(r";created=(\d+)", field("signature-input") or "")
    default_port = ":80" if request.get("scheme") == "http" else ":443"
    return recipient.RecipientRequest(
        permit_token=field("aadp-permit"),
        method=request["method"],
        authority=request["authority"].removesuffix(default_port),
        path=path,
        query="?" + query if mark else "?",
        body=body,
        content_digest_header=field("content-digest"),
        signature_input_header=field("signature-input"),
        signature_header=field("signature"),
        signature_created=int(created[1]) if created else None,
        idempotency_key_header=field("idempotency-key"),
        recipient_audience=trust["audience"],
        action_object=derive(
            trust["action_types"], request["method"], path, query, body, field("content-encoding")
        ),
    )


def verify(trust: Json, exchange: Json, store: Store) -> VerificationResult:
    store.exchange = exchange
    world = exchange.get("world", {})
    request = received(exchange["request"], trust)
    kid, iss = None, None
    # What is wrong with a token is for onedoor to say.
    with suppress(Exception):
        header, claims, _, _ = jws.parse(request.permit_token or "")
        kid, iss = header.get("kid"), claims.get("iss")
    table = {issuer["issuer"]: issuer_entry(issuer, world, kid) for issuer in trust["issuers"]}
    limits = next((entry.limits for name, entry in table.items() if name == iss), {})
    types = trust["action_types"]
    return recipient.verify(
        request,
        issuer_table=table,
        registry={
            name: ActionTypeRegistration(name, dict.fromkeys(limits.get(name, {}), within))
            for name in types
        },
        resolve_presenter_key=presenters(trust, world).get,
        consume_store=store,
        now=datetime.fromtimestamp(exchange["now"], UTC),
        local_policy=lambda _: unless_error(world.get("local_policy", "allow")) == "allow",
        mandate_evaluator=evaluator(world["mandate"]) if "mandate" in world else None,
        mandate_optional_action_types=frozenset(
            name for name in types if types[name].get("mandate_optional")
        ),
        clock_skew_seconds=trust.get("clock_skew_seconds", 60),
    )


def shaped(result: VerificationResult) -> Json:
    if result.dependency is not None:
        name = "status" if result.dependency == "status-unavailable" else result.dependency
        return {"status": "could-not-check", "dependency": name}
    if result.reason is None:
        return {"status": "repeat" if result.repeat else "verified"}
    refusal: Json = {"status": "refused", "step": result.step, "reason": result.reason.value}
    if result.step == 13:
        refusal["retryable"] = "in progress" in result.detail
    return refusal


def answer(case: Json) -> Json:
    if "exchanges" not in case:
        return {"error": "onedoor 0.8.1 has no confirmations"}
    if case["id"].startswith("close-"):
        return {"error": "onedoor 0.8.1 has no closes"}
    store = Store()
    try:
        return {
            "results": [shaped(verify(case["trust"], each, store)) for each in case["exchanges"]]
        }
    except Exception as failure:
        return {"error": repr(failure)}


def main() -> None:
    for line in sys.stdin.buffer:
        case = json.loads(line)
        print(json.dumps({"id": case["id"]} | answer(case)), flush=True)


if __name__ == "__main__":
    main()
