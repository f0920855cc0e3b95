"""A server of the Python SDK's, which speaks 2026-07-28: on stdio, or on the port that is given."""

import os
import sys
from typing import Annotated

import mcp_types as types
from mcp.server.mcpserver import Context, MCPServer
from pydantic import Field

server = MCPServer("stateless")


@server.tool()
async def pay(
    amount: Annotated[int, Field(le=100)],
    region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})],
    context: Context,
) -> str:
    await context.report_progress(1, 1)
    return f"paid {amount} in {region}"


@server.tool()
async def sign(context: Context) -> str | types.InputRequiredResult:
    answer = (context.input_responses or {}).get("who")
    if context.request_state == "asked" and isinstance(answer, types.ElicitResult):
        return f"signed by {(answer.content or {})['name']}"
    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    form = types.ElicitRequestFormParams(message="Who signs?", requested_schema=schema)
    return types.InputRequiredResult(
        input_requests={"who": types.ElicitRequest(params=form)}, request_state="asked"
    )


@server.tool()
def variables() -> str:
    return " ".join(os.environ)


if len(sys.argv) > 1:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
