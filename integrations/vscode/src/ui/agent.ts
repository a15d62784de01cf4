import * as vscode from "vscode";
import type { Item } from "../agent/context";
import { runJob, type Job, type RunSettings } from "../agent/run";
import { Transcript } from "../agent/transcript";
import { InstallError, type Profile } from "../runtime/runtime";
import { messageOf } from "../text";
import { command } from "./commands";
import { activeEditor, chooseFolder, editorItems, pathIn, settleUnsaved } from "./documents";
import { runSettings } from "./settings";

const wording = {
  ask: { title: "Ask A3S", promise: "A3S reads the workspace and changes nothing.", progress: "A3S is answering" },
  edit: { title: "Edit with A3S", promise: "A3S edits files and runs no commands.", progress: "A3S is editing" },
};

/** The Ask and Edit commands. They share one Output view, so one runs at a time. */
export class Agent {
  private readonly output = vscode.window.createOutputChannel("A3S Code", "plaintext");
  private active: { cancel: AbortController; ended: Promise<unknown> } | undefined;

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(this.output);
    command(context, "ask", () => this.runInEditor("ask"));
    command(context, "edit", () => this.runInEditor("edit"));
    command(context, "cancel", () => this.cancel());
  }

  /** Runs a request. The context is gathered after saving, which can reformat a file. */
  async run(profile: Profile, folder: vscode.Uri, request: string, gather: () => Promise<Item[]>): Promise<void> {
    const settings = runSettings(folder);
    if (profile === "edit" && !(await settleUnsaved(folder))) return;
    const job = { profile, directory: folder.fsPath, request, candidates: await gather() };

    this.requireIdle();
    const cancel = new AbortController();
    const running = this.transcribe(job, settings, cancel);
    this.active = { cancel, ended: running.catch(() => undefined) };
    try {
      await running;
    } finally {
      this.active = undefined;
    }
  }

  async cancel(): Promise<void> {
    this.active?.cancel.abort();
    await this.active?.ended;
  }

  private async runInEditor(profile: Profile): Promise<void> {
    this.requireIdle();
    const editor = activeEditor();
    const folder = await chooseFolder(editor?.document.uri);
    if (!folder) return;
    const { title, promise } = wording[profile];
    const outside = editor && pathIn(folder, editor.document.uri) === undefined;
    const prompt = outside ? `${promise} The active editor is left out: it is no file of this folder.` : promise;
    const request = await vscode.window.showInputBox({ title, prompt, ignoreFocusOut: true });
    if (request?.trim()) await this.run(profile, folder, request, () => editorItems(folder, editor));
  }

  private requireIdle(): void {
    if (this.active) throw new Error('A3S is still working. Wait for it, or run "A3S Code: Cancel Run".');
  }

  private async transcribe(job: Job, settings: RunSettings, cancel: AbortController): Promise<void> {
    const transcript = new Transcript((text) => this.output.append(text));
    this.output.clear();
    this.output.show(true);
    transcript.note(`> ${job.request}`);

    const title = wording[job.profile].progress;
    const progress = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    let mayHaveEdited = job.profile === "edit";
    try {
      await vscode.window.withProgress(progress, (_, token) => {
        token.onCancellationRequested(() => cancel.abort());
        return runJob(job, settings, transcript, cancel.signal);
      });
    } catch (error) {
      if (error instanceof InstallError) mayHaveEdited = false;
      transcript.note(cancel.signal.aborted ? "Cancelled." : `Failed: ${messageOf(error)}`);
      if (!cancel.signal.aborted) throw error;
    } finally {
      // A run that failed or was cancelled keeps the edits that it had made.
      if (mayHaveEdited) void vscode.commands.executeCommand("workbench.view.scm");
    }
  }
}
