"""Serves the operations of a JSON file on FastAPI. Each handler answers with what it was given."""

import json
import sys
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import FastAPI, Header, Query, Request

app = FastAPI(openapi_url=None)


async def read_body(request: Request, content: str) -> object:
    if content == "NONE":
        return None
    if content == "BYTES":
        return (await request.body()).hex()
    if content == "PARTS":
        return sorted(name for name, _ in (await request.form()).multi_items())
    return await request.json() if await request.body() else None


def add_operation(method: str, path: str, content: str) -> None:
    @app.api_route(path, methods=[method], response_model=None)
    async def echo(
        request: Request,
        q: str | None = None,
        s: Annotated[list[str] | None, Query()] = None,
        x_tenant_id: Annotated[str | None, Header()] = None,
    ) -> dict[str, object]:
        return {
            "type": f"{method} {path}",
            "variables": request.path_params,
            "q": q,
            "s": s or [],
            "tenant": x_tenant_id,
            "body": await read_body(request, content),
        }


for operation in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")):
    add_operation(**operation)
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[2]), access_log=False)
