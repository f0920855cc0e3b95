"""Pays once with a permit from onedoor, and believes only the recipient's confirmation.

Run it in the folder that has issuer.jwk, agent.jwk, recipient.pub.jwk and tls.crt.
"""

import argparse
import json
import ssl
import sys
import time
from contextlib import closing
from http.client import HTTPSConnection
from urllib.parse import quote, urlsplit

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from onedoor.permit import httpsig, jwk

from confirmation import Attempt, effect_of
from encoding import claims_of, digest, key_bytes
from issuer import permit_for


def pay(origin: str, account: str, payee: str, amount: str) -> str:
    key = Ed25519PrivateKey.from_private_bytes(key_bytes("agent.jwk", "d"))
    thumbprint = jwk.thumbprint(key.public_key().public_bytes_raw())
    members = {"payee": payee, "amount_eur": amount}
    # The path's variable is part of the action.
    permit = permit_for(members | {"account": account}, thumbprint)

    url = urlsplit(f"{origin}/v1/accounts/{quote(account, safe='')}/transfers")
    body = json.dumps(members).encode()
    fields = {
        "content-digest": digest(body),
        "idempotency-key": json.dumps(claims_of(permit)["jti"]),
        "aadp-permit": permit,
    }
    covered = {"@method": "POST", "@authority": url.netloc, "@path": url.path, "@query": "?"}
    covered |= fields
    now = int(time.time())
    parameters, signature = httpsig.sign(covered, created=now, keyid=thumbprint, private_key=key)
    fields |= {"signature-input": parameters, "signature": signature}
    covered["@signature-params"] = parameters.removeprefix("sig1=")
    base = "\n".join(f'"{name}": {value}' for name, value in covered.items())

    tls = ssl.create_default_context(cafile="tls.crt")
    with closing(HTTPSConnection(url.netloc, timeout=30, context=tls)) as connection:
        connection.request("POST", url.path, body, fields | {"content-type": "application/json"})
        response = connection.getresponse()
        token = response.getheader("AADP-Confirmation")
        if token is None:
            raise ValueError(f"status {response.status}, {response.read(500)!r}")
    return effect_of(token, Attempt(permit, body, base, now), key_bytes("recipient.pub.jwk", "x"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("origin", "account", "payee", "amount"):
        parser.add_argument(name)
    try:
        print(f"effected: {pay(**vars(parser.parse_args()))}")
    except (OSError, ValueError) as failure:
        # That does not show that nothing was paid: only the same permit is safe to send again.
        sys.exit(f"not confirmed: {failure}")


if __name__ == "__main__":
    main()
