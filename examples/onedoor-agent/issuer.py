"""onedoor's engine as the issuer. In production it runs where the agent cannot read its key."""

from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4
from zoneinfo import ZoneInfo

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from onedoor.guardrail import decision, executor, models, policy_loader
from onedoor.permit import jwk
from onedoor.store.db import Database

from encoding import key_bytes


def permit_for(action: dict[str, str], presenter: str) -> str:
    key = Ed25519PrivateKey.from_private_bytes(key_bytes("issuer.jwk", "d"))
    # This file numbers the permits. With a new one, the issuer needs a new name.
    database = Database("onedoor.db")
    database.init()
    ledger = database.connect()
    policy_loader.load_file(ledger, Path(__file__).with_name("policy.yaml"))
    now = datetime.now(UTC)
    ruling = decision.decide_and_reserve(
        models.ActionRequest(
            request_id=uuid4(),
            created_at=now,
            source=models.Source.LLM,
            action_type="transfer",
            params=dict(action),
            rationale="an invoice is due",
            presenter_id="agent-7",
            presenter_key_thumbprint=presenter,
            presented_audience="https://payments.example",
        ),
        config=executor.EngineConfig(
            permit_issuer="https://issuer.example",
            permit_issuer_key_id=jwk.thumbprint(key.public_key().public_bytes_raw()),
            permit_issuer_private_key=key,
            tz=ZoneInfo("UTC"),
            approval_ttl_seconds=60,
            connector_timeout_seconds=5,
        ),
        conn=ledger,
        now=now,
    )
    if not isinstance(ruling, decision.PermittedIntent) or ruling.bound_permit is None:
        raise PermissionError(f"onedoor gave no permit: {ruling!r}")
    return ruling.bound_permit
