"""Pays an invoice through the sidecar, with no key, no signature and no package to install."""

import argparse
import json
import sys
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

ATTEMPTS = 100


def pay(sidecar: str, invoice: str, payee: str, amount: str) -> str:
    request = Request(
        f"{sidecar}/v1/transfers",
        data=json.dumps({"payee": payee, "amount_eur": amount}).encode(),
        # The key makes every retry the same payment, even from another run of this program.
        headers={"Content-Type": "application/json", "Idempotency-Key": invoice},
    )
    for _ in range(ATTEMPTS):
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
                return str(response.read().decode())
        except HTTPError as answer:
            text = answer.read().decode()
            if answer.headers["Permit-Outcome"] not in ("waiting", "running", "unavailable"):
                sys.exit(f"{answer.code} {text}")
            print(json.loads(text)["detail"], file=sys.stderr)
            time.sleep(int(answer.headers["Retry-After"]))
        except (OSError, HTTPException) as failure:
            print(f"The sidecar gave no answer: {failure}", file=sys.stderr)
            time.sleep(1)
    sys.exit("There is no outcome yet. Run this again with the same invoice.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sidecar", "invoice", "payee", "amount"):
        parser.add_argument(name)
    print(f"paid: {pay(**vars(parser.parse_args()))}")


if __name__ == "__main__":
    main()
