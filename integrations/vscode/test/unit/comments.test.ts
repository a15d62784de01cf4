import assert from "node:assert/strict";
import { test } from "node:test";
import { renderThreads, threadItem, type Thread } from "../../src/comments";

const thread = (path: string, body: string, first?: number, last = first): Thread => ({
  path,
  range: first && last ? { first, last } : undefined,
  comments: [{ author: "maintainer", body }],
});

test("threads are grouped by file, in line order", () => {
  const threads = [thread("b.go", "one", 10, 12), thread("a.go", "two"), thread("b.go", "three", 9)];
  assert.deepEqual(renderThreads(threads).split("\n\n"), [
    ...["### a.go", "Whole file", "> maintainer: two"],
    ...["### b.go", "Line 9", "> maintainer: three", "Lines 10-12", "> maintainer: one"],
  ]);
});

test("a comment cannot load an image, make a link or leave its quote", () => {
  const rendered = renderThreads([thread("[a](b)\n.go", "![i](x) <img src=x> \\[l](command:x)\r# Heading", 1)]);
  assert.deepEqual(rendered.split("\n\n"), [
    "### \\[a\\](b) ⏎ .go",
    "Line 1",
    "> maintainer: !\\[i\\](x) \\<img src=x\\> \\\\\\[l\\](command:x)\n> \\# Heading",
  ]);
});

test("the code in a comment stays exact", () => {
  const rendered = renderThreads([thread("a.go", "Try:\r\n```suggestion\r\n\tx[i] = *p\r\n```", 1)]);
  assert.ok(rendered.endsWith("> maintainer: Try:\n> \n> ```\n> \tx[i] = *p\n> ```"), rendered);
});

test("a thread that opens with code keeps its fence on a line of its own", () => {
  assert.match(renderThreads([thread("a.go", "```\n![i](x)", 1)]), /\n> ```\n> !\[i]\(x\)\n> ```$/);
});

test("a thread becomes context with its place and every reply", () => {
  const comments = [
    { author: "maintainer", body: "Off by one." },
    { author: "stranger", body: "Agreed." },
  ];
  assert.deepEqual(threadItem({ path: "a.go", range: { first: 3, last: 4 }, comments }), {
    kind: "review comment",
    path: "a.go",
    lines: "3-4",
    text: "maintainer: Off by one.\n\nstranger: Agreed.",
  });
});
