// The "everything" server on HTTP, with the tools, resources and prompts that the conformance suite
// asks for by name. Its own launcher would listen on every address, and this one takes loopback.
const { randomUUID } = require("node:crypto");
const { createServer } = require("@modelcontextprotocol/server-everything/dist/server/index.js");
const { createMcpExpressApp } = require("@modelcontextprotocol/sdk/server/express.js");
const { ResourceTemplate } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StreamableHTTPServerTransport } = require("@modelcontextprotocol/sdk/server/streamableHttp.js");
const types = require("@modelcontextprotocol/sdk/types.js");
const { z } = require("zod");

const text = (words) => ({ type: "text", text: words });
const image = { type: "image", data: "AAAA", mimeType: "image/png" };
const resource = { type: "resource", resource: { uri: "test://a", mimeType: "text/plain", text: "a" } };
const titled = (value) => ({ const: value, title: "The " + value });
const options = { type: "string", enum: ["option1", "option2"] };

const forms = {
  test_elicitation: { username: { type: "string" }, email: { type: "string" } },
  test_elicitation_sep1034_defaults: {
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  },
  test_elicitation_sep1330_enums: {
    untitledSingle: options,
    titledSingle: { type: "string", oneOf: [titled("value1")] },
    legacyEnum: { type: "string", enum: ["opt1"], enumNames: ["One"] },
    untitledMulti: { type: "array", items: options },
    titledMulti: { type: "array", items: { anyOf: [titled("value1"), titled("value2")] } },
  },
};

function addTools(server) {
  const tool = (name, run) =>
    server.registerTool(name, { description: name }, async (call) => ({ content: await run(call) }));
  const thrice = async (call, method, params) => {
    for (const step of [1, 2, 3]) await call.sendNotification({ method, params: params(step) });
    // The npm client drops progress that it reads together with the answer.
    await call.sendRequest({ method: "ping" }, types.EmptyResultSchema);
    return [text("done")];
  };
  const ask = async (call, method, params) => [
    text(JSON.stringify(await call.sendRequest({ method, params }, types.ResultSchema))),
  ];
  tool("test_simple_text", () => [text("simple")]);
  tool("test_image_content", () => [image]);
  tool("test_audio_content", () => [{ type: "audio", data: "AAAA", mimeType: "audio/wav" }]);
  tool("test_embedded_resource", () => [resource]);
  tool("test_multiple_content_types", () => [text("mixed"), image, resource]);
  tool("test_reconnection", () => [text("still here")]);
  tool("test_error_handling", () => Promise.reject(new Error("as asked")));
  tool("test_tool_with_logging", (call) =>
    thrice(call, "notifications/message", (data) => ({ level: "info", data })),
  );
  tool("test_tool_with_progress", (call) =>
    thrice(call, "notifications/progress", (progress) => ({ progressToken: call._meta.progressToken, progress })),
  );
  tool("test_sampling", (call) =>
    ask(call, "sampling/createMessage", { messages: [{ role: "user", content: text("hi") }], maxTokens: 9 }),
  );
  for (const [name, properties] of Object.entries(forms)) {
    const requestedSchema = { type: "object", properties };
    tool(name, (call) => ask(call, "elicitation/create", { message: "Fill it in.", requestedSchema }));
  }
  tool("json_schema_2020_12_tool", () => []);

  // The SDK writes only draft 7, so that tool's schema is put into the list afterwards.
  const list = server.server._requestHandlers.get("tools/list");
  server.server.setRequestHandler(types.ListToolsRequestSchema, async (request, call) => {
    const listed = await list(request, call);
    listed.tools.find((one) => one.name === "json_schema_2020_12_tool").inputSchema = {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      type: "object",
      $defs: { address: { type: "object" } },
      properties: { address: { $ref: "#/$defs/address" } },
      additionalProperties: false,
    };
    return listed;
  });
}

function addResourcesAndPrompts(server) {
  const offer = (name, uri, body) =>
    server.registerResource(name, uri, { description: name }, (url) => ({
      contents: [{ uri: url.href, mimeType: "text/plain", ...body(url) }],
    }));
  offer("text", "test://static-text", () => ({ text: "static" }));
  offer("binary", "test://static-binary", () => ({ blob: "AAAA" }));
  offer("template", new ResourceTemplate("test://template/{id}/data", {}), (url) => ({ text: url.href }));

  const prompt = (name, argsSchema, content) =>
    server.registerPrompt(name, { description: name, argsSchema }, (given) => ({
      messages: [{ role: "user", content: content(given) }],
    }));
  prompt("test_simple_prompt", undefined, () => text("simple"));
  prompt("test_prompt_with_image", undefined, () => image);
  prompt("test_prompt_with_embedded_resource", { resourceUri: z.string() }, () => resource);
  prompt("test_prompt_with_arguments", { arg1: z.string(), arg2: z.string() }, (given) =>
    text(given.arg1 + " " + given.arg2),
  );
}

const sessions = new Map();
const app = createMcpExpressApp();
app.all("/mcp", async (request, response) => {
  let transport = sessions.get(request.headers["mcp-session-id"]);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    const { server } = createServer();
    addTools(server);
    addResourcesAndPrompts(server);
    await server.connect(transport);
  }
  await transport.handleRequest(request, response, request.body);
});
app.listen(Number(process.argv[2]), "127.0.0.1", () => console.log("listening"));
