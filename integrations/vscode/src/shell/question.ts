import { optionalString, type Fields } from "../json";
import { oneLine } from "../text";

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
  };
  const lines = Object.entries(details).flatMap(([label, text]) => (text ? `${label}: ${oneLine(text, 400)}` : []));
  return `${lines.join("\n")}\n\n$ ${command.replaceAll("\n", "\n> ")}`;
}
