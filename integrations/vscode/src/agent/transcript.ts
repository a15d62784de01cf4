import { fields, optionalNumber, optionalString, strings, type Fields } from "../json";
import { ControlStripper, oneLine } from "../text";
import type { Context } from "./context";

const maxNoteChars = 2000;

/** Writes a run as plain text: what was sent, the answer as it arrives, and what it came to. */
export class Transcript {
  private readonly stripper = new ControlStripper();
  private atLineStart = true;
  private streamed = false;

  constructor(private readonly append: (text: string) => void) {}

  /** Writes one line of our own. */
  note(text: string): void {
    this.write(`${this.atLineStart ? "" : "\n"}${oneLine(text, maxNoteChars)}\n`);
  }

  context({ items, leftOut }: Context): void {
    for (const { kind, path, lines, truncated } of items) {
      this.note(`+ ${path}${lines ? `:${lines}` : ""} (${kind}${truncated ? ", cut to fit" : ""})`);
    }
    for (const [path, reason] of leftOut) this.note(`- ${path} (left out: ${reason})`);
    this.note("");
  }

  /** Skips an "error" event: the failure that follows says the same, with advice. */
  event(event: Fields): void {
    if (event.type === "text_delta") {
      this.streamed = true;
      this.write(this.stripper.push(optionalString(event.text) ?? ""));
    } else if (event.type === "tool_start") {
      this.note(`→ ${optionalString(event.name) ?? "tool"}`);
    }
  }

  /** Sums up a result, or the details of a failure. */
  outcome(data: Fields, warnings: readonly string[] = []): void {
    if (!this.streamed) this.event({ type: "text_delta", text: data.text });
    if (!this.atLineStart) this.write("\n");
    this.note("");
    for (const warning of warnings) this.note(`Warning: ${warning}`);
    for (const file of strings(data.changedFiles)) this.note(`Changed ${file}`);
    const usage = fields(data.usage);
    const [tokens, cost] = [optionalNumber(usage.total_tokens), optionalNumber(usage.cost_usd)];
    const summary = [
      optionalString(data.model),
      optionalString(data.toolPolicy),
      tokens === undefined ? "" : `${tokens} tokens`,
      cost === undefined ? "" : `$${cost.toFixed(4)}`,
    ].filter(Boolean);
    if (summary.length > 0) this.note(summary.join(" · "));
  }

  private write(text: string): void {
    if (text === "") return;
    this.atLineStart = text.endsWith("\n");
    this.append(text);
  }
}
