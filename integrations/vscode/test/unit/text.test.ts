import assert from "node:assert/strict";
import { test } from "node:test";
import { ControlStripper, fence, oneLine, stripControl, unlink } from "../../src/text";

const noisy = "a\x1b[1;31mb\x1b[0m\x1b]0;title\x07c\x1b]8;;x\x1b\\d\x1b(Be\x9b2Jf\r\n\tg\x00\x08\x7fé😀";
const clean = "abcdef\n\tgé😀";

test("control sequences are stripped wherever the stream is split", () => {
  for (let at = 0; at <= noisy.length; at++) {
    const stripper = new ControlStripper();
    assert.equal(stripper.push(noisy.slice(0, at)) + stripper.push(noisy.slice(at)), clean, `split at ${at}`);
  }
});

test("no mix of the characters that matter leaves a control character, or loses a line", () => {
  const alphabet = ["\x1b", "[", "]", "\\", "1", "m", "\x07", "\x9b", "\n"];
  let texts = [""];
  for (let length = 0; length < 5; length++) texts = texts.flatMap((text) => alphabet.map((char) => text + char));
  for (const text of texts) {
    const lines = stripControl(text).split("\n");
    assert.doesNotMatch(lines.join(""), /\p{Cc}/u);
    assert.equal(lines.length, text.split("\n").length);
  }
});

test("an unfinished sequence hides at most the rest of its line", () => {
  assert.equal(stripControl("a\x1b]0;never closed\nb"), "a\nb");
});

test("oneLine shows line breaks and invisible characters, and cuts between characters", () => {
  assert.equal(oneLine("ls\r\nrm\u202e x", 80), "ls ⏎ rm\\u{202e} x");
  assert.equal(oneLine("😀😀😀😀", 3), "😀😀…");
});

test("a notification has no live link", () => {
  assert.equal(unlink("[fix](command:workbench.action.quit)"), "[fix] (command:workbench.action.quit)");
});

test("code cannot close its fence", () => {
  assert.equal(fence("a\n````\nb"), "`````\na\n````\nb\n`````");
});
