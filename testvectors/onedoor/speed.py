"""Runs onedoor's recipient for the benchmark, on requests that are ready in memory.

The arguments are the issuer's and the agent's public keys as JWKs, a file of requests, and the
time. For each number on standard input it verifies that many, and answers with a line.
"""

import json
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from onedoor.permit import jwk, recipient
from onedoor.permit.models import ActionTypeRegistration, IssuerTableEntry
from recipient import ISSUER, TRANSFER, raw_key, received


def statuses(issuer_key: bytes, agent_key: bytes, file: Path, now: datetime) -> Iterator[str]:
    requests = [(sent["fields"], sent["body"].encode()) for sent in json.loads(file.read_text())]
    issuers = {ISSUER: IssuerTableEntry(ISSUER, issuer_key, frozenset([TRANSFER]))}
    presenters = {jwk.thumbprint(agent_key): agent_key}
    registry = {TRANSFER: ActionTypeRegistration(TRANSFER)}
    while True:
        store = recipient.InMemoryConsumeStore()
        for fields, body in requests:
            result = recipient.verify(
                received("POST", "payments.example", "/v1/transfers", fields.__getitem__, body),
                issuer_table=issuers,
                registry=registry,
                resolve_presenter_key=presenters.get,
                consume_store=store,
                now=now,
                local_policy=lambda claims: True,
            )
            yield "repeat" if result.repeat else str(result.status)


def main() -> None:
    now = datetime.fromtimestamp(int(sys.argv[4]), UTC)
    results = statuses(raw_key(sys.argv[1]), raw_key(sys.argv[2]), Path(sys.argv[3]), now)
    for line in sys.stdin:
        print(*{next(results) for _ in range(int(line))}, flush=True)


if __name__ == "__main__":
    main()
