import { optionalString, type Fields } from "../json";
import { oneLine } from "../text";

// A dialog has no room for much more, and shows no sign of what it hides.
const maxShort = { lines: 10, chars: 500 };

/**
 * Words an approval request for a dialog, from its metadata; undefined if it names no command.
 * The command is whole and last, so none of its lines can pass for one of ours.
 */
export function question(meta: Fields, workspace: string): string | undefined {
  const command = optionalString(meta["a3s/command"]);
  if (command === undefined) return undefined;
  const cwd = optionalString(meta["a3s/cwd"]);
  const details = {
    "The agent says": optionalString(meta["a3s/explanation"]),
    "Asked because": optionalString(meta["a3s/reason"]),
    Folder: cwd === workspace ? undefined : cwd,
    "The command is long": length(command),
  };
  const lines = Object.entries(details).flatMap(([label, text]) => (text ? `${label}: ${oneLine(text, 400)}` : []));
  return `${lines.join("\n")}\n\n$ ${command.replaceAll("\n", "\n> ")}`;
}

function length(command: string): string | undefined {
  const [lines, chars] = [command.split("\n").length, command.length];
  if (lines <= maxShort.lines && chars <= maxShort.chars) return undefined;
  return `${chars} characters${lines > 1 ? ` on ${lines} lines` : ""}. Deny it if you can't read it to its end.`;
}
