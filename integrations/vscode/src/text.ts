// Text from a model, a command or a reviewer stays text wherever it is shown.

type State = "text" | "escape" | "csi" | "string";

/** Removes terminal control sequences from a stream, even those split across chunks. */
export class ControlStripper {
  private state: State = "text";

  push(chunk: string): string {
    let kept = "";
    for (const char of chunk) {
      // A line break ends any sequence, so an unfinished one can't hide the rest.
      if (char === "\n") this.state = "text";
      if (this.state === "text" && !/[^\P{Cc}\t\n]/u.test(char)) kept += char;
      else this.state = advance(this.state, char);
    }
    return kept;
  }
}

function advance(state: State, char: string): State {
  if (char === "\x1b") return "escape";
  switch (state) {
    case "text":
      return char === "\x9b" ? "csi" : char === "\x9d" ? "string" : "text";
    case "escape":
      if (char === "[") return "csi";
      if ("]PX^_".includes(char)) return "string";
      return char >= " " && char <= "/" ? "escape" : "text";
    case "csi":
      return char >= " " && char <= "?" ? "csi" : "text";
    case "string":
      return char === "\x07" || char === "\x9c" ? "text" : "string";
  }
}

export function stripControl(text: string): string {
  return new ControlStripper().push(text);
}

/** Fits text on one line of at most max characters, with invisible characters spelled out. */
export function oneLine(text: string, max: number): string {
  const chars = Array.from(
    text
      .trim()
      .replace(/\r?\n/g, " ⏎ ")
      .replace(/\t/g, " ")
      .replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, spell),
  );
  return chars.length > max ? `${chars.slice(0, max - 1).join("")}…` : chars.join("");
}

function spell(char: string): string {
  return `\\u{${(char.codePointAt(0) ?? 0).toString(16)}}`;
}

/** Breaks the [label](command:…) links that the editor makes clickable in a notification. */
export function unlink(text: string): string {
  return text.replaceAll("](", "] (");
}

/** Escapes whatever could open an image, a link, HTML or other markup. */
export function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*_[\]<>#|~&$]/g, "\\$&");
}

/** Returns a Markdown code block that code cannot close. */
export function fence(code: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const ticks = "`".repeat(longest + 1);
  return `${ticks}\n${code}\n${ticks}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
