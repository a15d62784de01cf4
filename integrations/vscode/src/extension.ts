import type * as vscode from "vscode";
import { Agent } from "./ui/agent";
import { registerComments } from "./ui/comments";
import { registerShell } from "./ui/shell";

let stopProcesses: (() => Promise<unknown>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const agent = new Agent(context);
  registerComments(context, agent);
  const shell = registerShell(context);
  stopProcesses = () => Promise.all([agent.cancel(), shell.stop()]);
}

export async function deactivate(): Promise<void> {
  await stopProcesses?.();
}
