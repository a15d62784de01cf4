import * as vscode from "vscode";
import { comparePaths, lineSpan, pathInside, type Item } from "../agent/context";

// Keeps the command lines within what Windows allows.
const maxOpenFiles = 50;

/** Returns the folder that holds uri, else the only folder, else the user's choice. */
export async function chooseFolder(uri: vscode.Uri | undefined): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new Error("Open a folder first: a3s works inside one.");
  const holder = uri && vscode.workspace.getWorkspaceFolder(uri);
  return (holder ?? (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick()))?.uri;
}

/** Returns the path within folder of a file on disk. */
export function pathIn(folder: vscode.Uri, uri: vscode.Uri): string | undefined {
  return uri.scheme === "file" ? pathInside(folder.fsPath, uri.fsPath) : undefined;
}

/** The editor that the user works in. An Output view counts as active while it has the focus. */
export function activeEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "output") return editor;
  const column = vscode.window.tabGroups.activeTabGroup.viewColumn;
  return vscode.window.visibleTextEditors.find((visible) => visible.viewColumn === column);
}

/** Returns the selections, the active file and the other open files that lie in folder. */
export async function editorItems(folder: vscode.Uri, editor: vscode.TextEditor | undefined): Promise<Item[]> {
  const active = editor && pathIn(folder, editor.document.uri);
  const items: Item[] = [];
  if (editor && active) {
    for (const selection of editor.selections.filter(({ isEmpty }) => !isEmpty).slice(0, maxOpenFiles)) {
      const text = editor.document.getText(selection);
      items.push({ kind: "selection", path: active, lines: lineSpan(selection), text });
    }
    items.push(...(await fileItem("active file", folder, active)));
  }
  const others = openPaths(folder).filter((path) => path !== active);
  const files = await Promise.all(others.slice(0, maxOpenFiles).map((path) => fileItem("open file", folder, path)));
  return [...items, ...files.flat()];
}

/** Returns a file as the editor has it, or nothing if it is gone or is not text. */
export async function fileItem(kind: Item["kind"], folder: vscode.Uri, path: string): Promise<Item[]> {
  try {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.joinPath(folder, path));
    return [{ kind, path, unsaved: document.isDirty || undefined, text: document.getText() }];
  } catch {
    return [];
  }
}

// Tabs, unlike workspace.textDocuments, are what the user sees as open.
function openPaths(folder: vscode.Uri): string[] {
  const paths = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap(({ input }) => (input instanceof vscode.TabInputText ? (pathIn(folder, input.uri) ?? []) : []));
  return [...new Set(paths)].sort(comparePaths);
}

/** Has the user save what is unsaved in folder, since a3s edits the disk. Returns false if they decline. */
export async function settleUnsaved(folder: vscode.Uri): Promise<boolean> {
  const unsaved = [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments].filter(
    (document) => document.isDirty && pathIn(folder, document.uri) !== undefined,
  );
  if (unsaved.length === 0) return true;
  const detail = unsaved.map((document) => pathIn(folder, document.uri)).join("\n");
  const question = "A3S edits the files on disk. Save your changes first?";
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Save and Continue"))) return false;
  for (const document of unsaved) {
    if (document.isDirty && !(await document.save())) {
      throw new Error(`${vscode.workspace.asRelativePath(document.uri)} could not be saved, so nothing was edited.`);
    }
  }
  return true;
}
