"""An API on loopback that answers each POST with what onedoor's recipient makes of it.

The arguments are the issuer's and the agent's public keys as JWKs. It prints its port as a JSON
line, and runs until its standard input ends.
"""

import base64
import json
import re
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

from onedoor.permit import jwk, recipient
from onedoor.permit.models import ActionTypeRegistration, IssuerTableEntry

ISSUER = "https://issuer.example"
TRANSFER = "payments.transfer/1"


class Api(HTTPServer):
    def __init__(self, issuer_key: bytes, agent_key: bytes) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuers = {ISSUER: IssuerTableEntry(ISSUER, issuer_key, frozenset([TRANSFER]))}
        self.presenters = {jwk.thumbprint(agent_key): agent_key}
        self.store = recipient.InMemoryConsumeStore()


class Handler(BaseHTTPRequestHandler):
    server: Api

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        result = recipient.verify(
            received(self.command, self.headers["Host"], self.path, self.headers.__getitem__, body),
            issuer_table=self.server.issuers,
            registry={TRANSFER: ActionTypeRegistration(TRANSFER)},
            resolve_presenter_key=self.server.presenters.get,
            consume_store=self.server.store,
            now=datetime.now(UTC),
            local_policy=lambda claims: True,
        )
        words = ["repeat"] if result.repeat else [result.status, result.step, result.reason]
        answer = " ".join(str(word) for word in words if word is not None).encode()
        self.send_response_only(200)
        self.send_header("Content-Length", str(len(answer)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(answer)


def received(
    method: str, authority: str, url: str, field: Callable[[str], str], body: bytes
) -> recipient.RecipientRequest:
    """onedoor leaves it to its caller to derive the action and to read `created`."""
    target = urlsplit(url)
    created = re.search(r";created=(\d+)", field("Signature-Input"))
    return recipient.RecipientRequest(
        permit_token=field("AADP-Permit"),
        method=method,
        authority=authority,
        path=target.path,
        query=f"?{target.query}" if target.query else "",
        body=body,
        content_digest_header=field("Content-Digest"),
        signature_input_header=field("Signature-Input"),
        signature_header=field("Signature"),
        signature_created=int(created[1]) if created else None,
        idempotency_key_header=field("Idempotency-Key"),
        recipient_audience="https://payments.example",
        action_object=json.loads(body, parse_float=Decimal) | dict(parse_qsl(target.query)),
    )


def raw_key(text: str) -> bytes:
    return base64.urlsafe_b64decode(json.loads(text)["x"] + "=")


def main() -> None:
    api = Api(raw_key(sys.argv[1]), raw_key(sys.argv[2]))
    Thread(target=api.serve_forever, daemon=True).start()
    print(json.dumps({"port": api.server_port}), flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
