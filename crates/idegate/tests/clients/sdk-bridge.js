// Lets a test speak through the official TypeScript SDK: each request line on standard input
// becomes a call on the SDK's client, and its outcome is printed as a JSON-RPC reply.
//
//   node sdk-bridge.js (legacy | auto) (URL | COMMAND [ARGUMENT]...)
import { createInterface } from "node:readline";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [mode, target, ...args] = process.argv.slice(2);
const transport = target.startsWith("http://")
  ? new StreamableHTTPClientTransport(new URL(target))
  : new StdioClientTransport({ command: target, args, env: process.env });
const client = new Client({ name: "sdk-bridge", version: "1" }, { versionNegotiation: { mode } });
await client.connect(transport);

const methods = {
  revision: () => client.getNegotiatedProtocolVersion(),
  "tools/list": () => client.listTools(),
  "tools/call": ({ name, arguments: given }) =>
    client.callTool({ name, arguments: given }, { timeout: 240_000, onprogress: () => {} }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ id, result: await methods[method](params) }));
  } catch (error) {
    console.log(JSON.stringify({ id, error: { code: error.code, message: error.message } }));
  }
}
await client.close();
