import { comparePaths, type Item } from "./agent/context";
import { escapeMarkdown, fence, oneLine } from "./text";

/** A comment thread, as it stood when the user clicked on it. */
export interface Thread {
  path: string;
  /** Counted from 1; absent for a thread on the whole file. */
  range?: { first: number; last: number };
  comments: readonly { author: string; body: string }[];
}

/** Writes threads as Markdown, grouped by file and in line order. Nothing in them is live markup. */
export function renderThreads(threads: readonly Thread[]): string {
  const blocks: string[] = [];
  let path: string | undefined;
  for (const thread of threads.toSorted(byPlace)) {
    if (thread.path !== path) blocks.push(`### ${inline(thread.path)}`);
    path = thread.path;
    blocks.push(heading(thread));
    for (const { author, body } of thread.comments) blocks.push(quote(`${inline(author)}: ${inertBody(body)}`));
  }
  return blocks.join("\n\n");
}

/** Returns a thread as context for an edit. */
export function threadItem(thread: Thread): Item {
  const text = thread.comments.map(({ author, body }) => `${author}: ${body}`).join("\n\n");
  return { kind: "review comment", path: thread.path, lines: linesOf(thread), text };
}

function byPlace(a: Thread, b: Thread): number {
  return comparePaths(a.path, b.path) || (a.range?.first ?? 0) - (b.range?.first ?? 0);
}

function linesOf({ range }: Thread): string | undefined {
  if (!range) return undefined;
  return range.last > range.first ? `${range.first}-${range.last}` : `${range.first}`;
}

function heading(thread: Thread): string {
  const lines = linesOf(thread);
  if (!lines) return "Whole file";
  return `${lines.includes("-") ? "Lines" : "Line"} ${lines}`;
}

function inline(text: string): string {
  return escapeMarkdown(oneLine(text, 500));
}

/** Escapes prose and fences code anew, so the result is inert even where the two are told apart wrongly. */
function inertBody(body: string): string {
  const parts = body.replace(/\r\n?|[\u2028\u2029]/g, "\n").split(/^```.*$/m);
  return parts
    .map((part, index) => (index % 2 === 0 ? escapeMarkdown(part.trim()) : fence(part.replace(/^\n|\n$/g, ""))))
    .join("\n\n")
    .trimEnd();
}

function quote(markdown: string): string {
  return `> ${markdown.replaceAll("\n", "\n> ")}`;
}
