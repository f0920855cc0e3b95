// Serves the operations of a JSON file on Express. Each handler answers with what it was given.
const { readFileSync } = require("node:fs");
const express = require("express");
const multer = require("multer");

const [file, port] = process.argv.slice(2);
const json = [express.json(), (request) => request.body];
const readers = {
  NONE: [[], () => null],
  OBJECT: json,
  OBJECT_WITH_VARIABLES: json,
  VALUE: [express.json({ type: ["json", "+json"] }), (request) => request.body],
  BYTES: [express.raw({ type: () => true }), (request) => request.body.toString("hex")],
  PARTS: [
    multer().any(),
    (request) => [...Object.keys(request.body), ...request.files.map((part) => part.fieldname)].sort(),
  ],
};

const app = express();
for (const { method, path, content } of JSON.parse(readFileSync(file, "utf8"))) {
  const [parser, read] = readers[content];
  const route = path.replaceAll(":", "\\:").replaceAll(/\{(\w+)\}/g, ":$1");
  app[method.toLowerCase()](route, parser, (request, response) =>
    response.json({
      type: `${method} ${path}`,
      variables: request.params,
      q: request.query.q ?? null,
      s: [request.query.s ?? []].flat(),
      tenant: request.get("X-Tenant-Id") ?? null,
      body: read(request) ?? null,
    }),
  );
}
app.listen(port, "127.0.0.1", () => console.log("listening"));
