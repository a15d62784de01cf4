import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import type { Fields } from "../../src/json";
import { Rpc, type Handler } from "../../src/shell/rpc";

function connect(handlers: Record<string, Handler> = {}) {
  const sent: Fields[] = [];
  return { sent, rpc: new Rpc((message) => sent.push(message), new Map(Object.entries(handlers))) };
}

test("answers find their requests in any order", async () => {
  const { rpc } = connect();
  const [first, second] = [rpc.request("a", {}), rpc.request("b", {})];
  rpc.receive({ id: 2, error: { message: "no" } });
  rpc.receive({ id: 1, result: { n: 1 } });
  await assert.rejects(second, /no/);
  assert.deepEqual(await first, { n: 1 });
});

test("a cancelled request is withdrawn from the peer", async () => {
  const { rpc, sent } = connect();
  const cancel = new AbortController();
  const request = rpc.request("a", {}, cancel.signal);
  cancel.abort();
  await assert.rejects(request, { name: "AbortError" });
  assert.deepEqual(sent[1], { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } });
});

test("a request that the peer withdrew gets no late answer", async () => {
  const { rpc, sent } = connect({ ask: (_, signal) => once(signal, "abort") });
  rpc.receive({ id: 7, method: "ask" });
  rpc.receive({ method: "notifications/cancelled", params: { requestId: 7 } });
  await settle();
  assert.deepEqual(sent, []);
});

test("a failing or unknown request gets an error, and an unknown notification nothing", async () => {
  const { rpc, sent } = connect({ fail: () => Promise.reject(new Error("no model")) });
  rpc.receive({ method: "news" });
  rpc.receive({ id: 1, method: "toString" });
  rpc.receive({ id: 2, method: "fail" });
  await settle();
  assert.deepEqual(
    sent.map(({ error }) => error),
    [
      { code: -32601, message: "toString is not supported" },
      { code: -32603, message: "no model" },
    ],
  );
});

test("closing fails waiting and later requests", async () => {
  const { rpc } = connect();
  const waiting = rpc.request("a", {});
  rpc.close(new Error("gone"));
  await assert.rejects(waiting, /gone/);
  await assert.rejects(rpc.request("b", {}), /gone/);
});
