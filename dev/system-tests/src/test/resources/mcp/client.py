"""The Python SDK's client. It takes a URL or a command as JSON, then calls, each as "NAME JSON"."""

import asyncio
import json
import sys
from pathlib import Path

import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters


def show(**seen: object) -> None:
    print("seen", json.dumps(seen, separators=(",", ":")), flush=True)


async def sample(context: object, params: object) -> types.CreateMessageResult:
    text = types.TextContent(type="text", text="the sampled text")
    return types.CreateMessageResult(role="assistant", model="none", content=text)


async def elicit(context: object, params: object) -> types.ElicitResult:
    return types.ElicitResult(action="accept", content={"name": "Ada"})


async def roots(context: object) -> types.ListRootsResult:
    root = {"uri": (Path.cwd() / "files").as_uri(), "name": "the root"}
    return types.ListRootsResult.model_validate({"roots": [root]})


async def call(client: Client, name: str, arguments: str) -> None:
    steps: list[float] = []

    async def on_progress(progress: float, total: float | None, message: str | None) -> None:
        steps.append(progress)

    try:
        result = await client.call_tool(name, json.loads(arguments), progress_callback=on_progress)
        show(result=result.model_dump(by_alias=True, exclude_none=True), progress=steps)
    except MCPError as error:
        show(error=error.code, message=str(error))


async def main(target: str | list[str], calls: list[str]) -> None:
    async with Client(
        target
        if isinstance(target, str)
        else StdioServerParameters(command=target[0], args=target[1:]),
        sampling_callback=sample,
        elicitation_callback=elicit,
        list_roots_callback=roots,
    ) as client:
        listed = await client.list_tools()
        show(version=client.protocol_version, tools=[tool.name for tool in listed.tools])
        for line in calls:
            await call(client, *line.split(" ", 1))


asyncio.run(main(json.loads(sys.argv[1]), sys.argv[2:]))
