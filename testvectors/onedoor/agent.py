"""An agent with onedoor's engine as its issuer, driven a JSON line at a time.

It first prints the two public keys. Then {"decide": PARAMS} answers with a permit, and
{"permit", "url", "body"} sends a request that onedoor signed and answers with the response.
The one argument is a folder for the engine's database.
"""

import base64
import hashlib
import json
import sys
from datetime import UTC, datetime
from decimal import Decimal
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4
from zoneinfo import ZoneInfo

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from onedoor.guardrail import policy_loader
from onedoor.guardrail.decision import PermittedIntent, decide_and_reserve
from onedoor.guardrail.executor import EngineConfig
from onedoor.guardrail.models import ActionRequest, Source
from onedoor.permit import httpsig, jwk
from onedoor.store.db import Database


class Agent:
    def __init__(self, folder: Path) -> None:
        self.issuer_key = Ed25519PrivateKey.generate()
        self.key = Ed25519PrivateKey.generate()
        self.thumbprint = jwk.thumbprint(self.key.public_key().public_bytes_raw())
        database = Database(str(folder / "onedoor.db"))
        database.init()
        self.connection = database.connect()
        policy_loader.load_file(self.connection, Path(__file__).with_name("policy.yaml"))

    def decide(self, params: dict[str, Any]) -> dict[str, object]:
        now = datetime.now(UTC)
        request = ActionRequest(
            request_id=uuid4(),
            action_type="transfer",
            params=params,
            source=Source.LLM,
            rationale="a test",
            created_at=now,
            presented_audience="https://payments.example",
            presenter_id="agent-7",
            presenter_key_thumbprint=self.thumbprint,
        )
        config = EngineConfig(
            approval_ttl_seconds=60,
            connector_timeout_seconds=5,
            tz=ZoneInfo("UTC"),
            permit_issuer="https://issuer.example",
            permit_issuer_key_id="k1",
            permit_issuer_private_key=self.issuer_key,
        )
        decision = decide_and_reserve(request, conn=self.connection, config=config, now=now)
        if not isinstance(decision, PermittedIntent):
            raise RuntimeError(f"onedoor did not permit it: {decision}")
        return {"permit": decision.bound_permit}

    def send(self, permit: str, url: str, body: str) -> dict[str, object]:
        parts = urlsplit(url)
        query = f"?{parts.query}" if parts.query else ""
        claims = json.loads(base64.urlsafe_b64decode(permit.split(".")[1] + "=="))
        digest = base64.b64encode(hashlib.sha256(body.encode()).digest()).decode()
        fields = {
            "content-digest": f"sha-256=:{digest}:",
            "idempotency-key": json.dumps(claims["jti"]),
            "aadp-permit": permit,
        }
        derived = {
            "@method": "POST",
            "@authority": parts.netloc,
            "@path": parts.path,
            "@query": query,
        }
        fields["signature-input"], fields["signature"] = httpsig.sign(
            derived | fields,
            created=int(datetime.now(UTC).timestamp()),
            keyid=self.thumbprint,
            private_key=self.key,
        )
        fields["content-type"] = "application/json"
        connection = HTTPConnection(parts.netloc, timeout=30)
        try:
            connection.request("POST", parts.path + query, body.encode(), fields)
            response = connection.getresponse()
            return {"status": response.status, "body": response.read().decode()}
        finally:
            connection.close()


def public_pem(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def main() -> None:
    agent = Agent(Path(sys.argv[1]))
    keys = {"issuer": public_pem(agent.issuer_key), "agent": public_pem(agent.key)}
    print(json.dumps(keys), flush=True)
    for line in sys.stdin:
        # The engine throws on a float.
        order = json.loads(line, parse_float=Decimal)
        answer = agent.decide(order["decide"]) if "decide" in order else agent.send(**order)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
