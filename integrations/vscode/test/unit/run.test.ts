import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { runJob, type Job, type RunSettings } from "../../src/agent/run";
import { Transcript } from "../../src/agent/transcript";
import { fakeRuntime, never } from "./support";

const job: Job = { profile: "ask", directory: "/w", request: "why?", candidates: [] };

function start(executable: string, changes: Partial<Job>, settings: Partial<RunSettings> = {}) {
  const written: string[] = [];
  const all = { executable, model: "", maxContextBytes: 1024, timeoutSeconds: 600, ...settings };
  const done = runJob({ ...job, ...changes }, all, new Transcript((text) => written.push(text)), never);
  return { done, written };
}

test("the request travels whole, and the context apart from it, in private files that are removed", async (t) => {
  const executable = fakeRuntime(
    t,
    `if (args.includes("check-paths")) {
      send({ schemaVersion: 1, ok: true, data: { paths: [{ path: "a.go", readable: true }] } });
    } else {
      const fs = require("node:fs");
      const file = args.at(-1).replace("--context-file=", "");
      const seen = { file, mode: fs.statSync(file).mode & 0o777, context: fs.readFileSync(file, "utf8") };
      const text = JSON.stringify({ ...seen, prompt: fs.readFileSync(0, "utf8") });
      record("result", { ok: true, data: { toolPolicy: "read-only", text } });
    }`,
  );
  const request = "é".repeat(100_000);
  const { done, written } = start(executable, {
    request,
    candidates: [{ kind: "selection", path: "a.go", lines: "3", text: "a := 1\n" }],
  });
  await done;
  const seen = JSON.parse(written.find((text) => text.startsWith("{")) ?? "") as Record<string, unknown>;
  assert.ok(String(seen.prompt).startsWith(request));
  assert.doesNotMatch(String(seen.prompt), /a := 1/);
  assert.equal(seen.context, '{"kind":"selection","path":"a.go","lines":"3"}\na := 1\n');
  assert.match(String(seen.file), /1-selection\.txt$/);
  assert.equal(seen.mode, 0o600);
  assert.equal(existsSync(String(seen.file)), false);
});

test("the answer streams as plain text, and is not repeated", async (t) => {
  const { done, written } = start(
    fakeRuntime(
      t,
      `record("event", { event: { type: "text_delta", text: "Looking.\\x1b[3" } });
      record("event", { event: { type: "text_delta", text: "1m" } });
      record("event", { event: { type: "tool_start", name: "read" } });
      record("event", { event: { type: "result_part", text: "skipped" } });
      record("event", { event: { type: "text_delta", text: "Done." } });
      const usage = { total_tokens: 7, cost_usd: 0.5 };
      record("result", { ok: true, warnings: ["w"], data: { text: "Done.", toolPolicy: "read-only", model: "a/b", usage } });`,
    ),
    {},
  );
  await done;
  assert.equal(written.join(""), "\nLooking.\n→ read\nDone.\n\nWarning: w\na/b · read-only · 7 tokens · $0.5000\n");
});

test("a failed run lists the files that it had changed", async (t) => {
  const error = `{ message: "out of turns", details: { changedFiles: ["a.go"] } }`;
  const { done, written } = start(fakeRuntime(t, `record("error", { ok: false, error: ${error} })`), {
    profile: "edit",
  });
  await assert.rejects(done, /out of turns/);
  assert.ok(written.includes("Changed a.go\n"));
});

test("the deadline ends the run, and names its setting", (t) =>
  assert.rejects(
    start(fakeRuntime(t, "setInterval(String, 1000)"), {}, { timeoutSeconds: 1 }).done,
    /stopped after 1 s. Raise a3sCode.timeoutSeconds/,
  ));
