"""The encodings that permits, keys and confirmations share."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any


def digest(data: bytes) -> str:
    return f"sha-256=:{base64.b64encode(hashlib.sha256(data).digest()).decode()}:"


def decode(part: str) -> bytes:
    return base64.urlsafe_b64decode(part + "==")


def claims_of(token: str) -> dict[str, Any]:
    return dict(json.loads(decode(token.split(".")[1])))


def key_bytes(file: str, member: str) -> bytes:
    """Returns the private (d) or the public (x) part of a JWK."""
    return decode(json.loads(Path(file).read_bytes())[member])
