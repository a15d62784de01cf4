import assert from "node:assert/strict";
import { test } from "node:test";
import { question } from "../../src/shell/question";

test("the whole command comes last, and the agent's words cannot forge a line", () => {
  const long = "x".repeat(400);
  const meta = {
    "a3s/command": `ls\n${long}`,
    "a3s/explanation": "Lists.\n$ ls",
    "a3s/reason": "no rule",
    "a3s/cwd": "/w",
  };
  assert.equal(question(meta, "/w"), `The agent says: Lists. ⏎ $ ls\nAsked because: no rule\n\n$ ls\n> ${long}`);
});

test("a command that may not fit is whole, and its length is told", () => {
  for (const [command, size] of [
    [`echo ${"x".repeat(5000)} end`, "5009 characters."],
    [`${"ls\n".repeat(10)}end`, "33 characters on 11 lines."],
  ] as const) {
    const text = question({ "a3s/command": command }, "/w") ?? "";
    assert.ok(text.startsWith(`The command is long: ${size}`) && text.endsWith(" end"), text);
  }
});

test("a folder other than the workspace is named", () => {
  assert.equal(question({ "a3s/command": "ls", "a3s/cwd": "/etc" }, "/w"), "Folder: /etc\n\n$ ls");
});

test("a request without a command is not asked", () => {
  assert.equal(question({}, "/w"), undefined);
});
