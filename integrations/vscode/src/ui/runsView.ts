import * as vscode from "vscode";
import { isFinished, status, type Run, type Runs, type State } from "../shell/runs";
import { oneLine } from "../text";

const icons: Record<State, string> = {
  queued: "clock",
  evaluating: "search",
  pending_approval: "question",
  denied: "circle-slash",
  running: "loading~spin",
  completed: "pass",
};

/** Registers the Shell Runs view. Its elements are the runs' ids, which its commands receive. */
export function registerRunsView(context: vscode.ExtensionContext, runs: Runs, changed: vscode.Event<void>): void {
  context.subscriptions.push(
    vscode.window.registerTreeDataProvider<string>("a3sCode.shellRuns", {
      onDidChangeTreeData: changed,
      getChildren: () => runs.newestFirst().map((run) => run.id),
      getTreeItem(id) {
        const run = runs.get(id);
        return run ? row(run) : new vscode.TreeItem("");
      },
    }),
  );
}

function row(run: Run): vscode.TreeItem {
  const item = new vscode.TreeItem(oneLine(run.command, 60));
  const facts = [run.command, run.cwd, status(run), run.reason];
  item.id = run.id;
  item.description = status(run);
  item.tooltip = facts.flatMap((fact) => (fact ? oneLine(fact, 1000) : [])).join("\n");
  item.iconPath = icon(run);
  item.contextValue = isFinished(run) ? "finished" : "active";
  item.command = { command: "a3sCode.shell.openOutput", title: "Open Output", arguments: [run.id] };
  return item;
}

function icon({ state, exitCode }: Run): vscode.ThemeIcon {
  if (state !== "completed" || exitCode === 0) return new vscode.ThemeIcon(icons[state]);
  return new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
}
