"""Checks that a confirmation says that one request was carried out."""

import json
from dataclasses import dataclass

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from encoding import claims_of, decode, digest


@dataclass(frozen=True)
class Attempt:
    permit: str
    body: bytes
    signature_base: str
    sent_at: int


def effect_of(token: str, attempt: Attempt, recipient_key: bytes) -> str:
    """Returns the recipient's id for the effect, or raises ValueError."""
    header, payload, signature = token.split(".")
    try:
        key = Ed25519PublicKey.from_public_bytes(recipient_key)
        key.verify(decode(signature), f"{header}.{payload}".encode())
    except InvalidSignature:
        raise ValueError("the recipient did not sign it") from None
    permit = claims_of(attempt.permit)
    due = {
        "typ": "aadp-confirmation+jwt",
        "alg": "EdDSA",
        "permit": {
            "iss": permit["iss"],
            "jti": permit["jti"],
            "digest": digest(attempt.permit.encode()),
        },
        "iss": permit["aud"],
        "request": {
            "content_digest": digest(attempt.body),
            "signature_base_digest": digest(attempt.signature_base.encode()),
        },
        "action_digest": permit["action_digest"],
        "outcome": "effected",
    }
    said = claims_of(token) | json.loads(decode(header))
    for name, value in due.items():
        if said.get(name) != value:
            raise ValueError(f"its {name} is {said.get(name)!r}, not {value!r}")
    if abs(said["iat"] - attempt.sent_at) > 60:
        raise ValueError("it is from another time")
    return str(said["recipient_action_id"])
