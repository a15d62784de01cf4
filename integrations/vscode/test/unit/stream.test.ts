import assert from "node:assert/strict";
import { test } from "node:test";
import type { Fields } from "../../src/json";
import { limited, lines } from "../../src/runtime/lines";
import { readStream } from "../../src/runtime/stream";
import { bytes } from "./support";

const line = (sequence: number, rest: object) =>
  `${JSON.stringify({ schemaVersion: 1, command: "code.exec", sequence, ...rest })}\n`;
const event = (sequence: number) => line(sequence, { type: "event", event: { type: "text_delta", text: "é😀" } });
const result = (sequence: number) => line(sequence, { type: "result", ok: true, data: {} });

test("records survive any chunking, CRLF and blank lines", async () => {
  const stream = Buffer.from(`${event(1).replace("\n", "\r\n")}\n${result(2).trim()}`);
  for (let at = 0; at <= stream.length; at++) {
    const events: Fields[] = [];
    const final = await readStream(bytes(stream.subarray(0, at), stream.subarray(at)), (each) => events.push(each));
    assert.deepEqual(events, [{ type: "text_delta", text: "é😀" }]);
    assert.equal(final?.sequence, 2);
  }
});

const broken: [string, string, RegExp][] = [
  ["a gap", event(1) + result(3), /record 2 is missing/],
  ["a repeat", event(1) + event(1), /record 2 is missing/],
  ["two results", result(1) + result(2), /after the result/],
  ["an event after the result", result(1) + event(2), /after the result/],
  ["a result that is not ok", line(1, { type: "result", ok: false }), /not an event, a result or an error/],
  ["an error that is ok", line(1, { type: "error", ok: true }), /not an event, a result or an error/],
  ["another command", line(1, { command: "doctor" }), /another command/],
  ["another format", line(1, { schemaVersion: 2 }), /same release/],
  ["plain text", "Welcome!\n", /not JSON: Welcome!/],
  ["a line over 2 MiB", "x".repeat((2 << 20) + 1), /line of more than/],
];
for (const [name, stream, message] of broken) {
  test(`${name} is refused`, () => assert.rejects(readStream(bytes(stream), String), message));
}

test("endless output is refused without being read to its end", async () => {
  async function* endless(chunk: string) {
    for (;;) yield await Promise.resolve(Buffer.from(chunk));
  }
  await assert.rejects(lines(endless("x"), 100).next(), /line of more than 100 bytes/);
  await assert.rejects(async () => {
    for await (const each of lines(limited(endless("x\n"), 100), 10)) assert.equal(each, "x");
  }, /printed more than 100 bytes/);
});
