// The npm SDK's client. It takes a URL or a command as JSON, and then calls, each as "NAME JSON".
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const types = require("@modelcontextprotocol/sdk/types.js");

const show = (value) => console.log("seen " + JSON.stringify(value));

async function callTask(client, call) {
  for await (const step of client.experimental.tasks.callToolStream(call)) {
    if (step.type === "error") throw step.error;
    if (step.type === "result") return step.result;
  }
}

async function main(target, calls) {
  const capabilities = { sampling: {}, elicitation: { form: {} }, roots: {} };
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  client.setRequestHandler(types.CreateMessageRequestSchema, () => ({
    role: "assistant",
    model: "none",
    content: { type: "text", text: "the sampled text" },
  }));
  client.setRequestHandler(types.ElicitRequestSchema, () => ({ action: "accept", content: { name: "Ada" } }));
  client.setRequestHandler(types.ListRootsRequestSchema, () => ({
    roots: [{ uri: "file://" + process.cwd() + "/files", name: "the root" }],
  }));
  const transport = Array.isArray(target)
    ? new StdioClientTransport({ command: target[0], args: target.slice(1) })
    : new StreamableHTTPClientTransport(new URL(target));
  let version;
  const setVersion = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (agreed) => {
    version = agreed;
    setVersion?.(agreed);
  };
  await client.connect(transport);

  const { tools } = await client.listTools();
  show({ version, tools: tools.map((tool) => tool.name) });
  for (const line of calls) {
    const [, name, json] = line.match(/(\S+) (.*)/);
    const call = { name, arguments: JSON.parse(json) };
    const progress = [];
    try {
      const result = client.isToolTaskRequired(name)
        ? await callTask(client, call)
        : await client.callTool(call, undefined, { onprogress: (step) => progress.push(step.progress) });
      show({ result, progress });
    } catch (error) {
      show({ error: error.code, message: error.message });
    }
  }
  await client.close();
}

main(JSON.parse(process.argv[2]), process.argv.slice(3));
