// A second extension, installed beside ours. It plays the extensions that users have: one that
// makes comment threads, one that provides a chat model, and an agent that calls tools. The test
// also reaches the editor's API through it, for what is set-up and not under test.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import * as vscode from "vscode";

let held: { prompt: string; answer(text: string): void } | undefined;
let calls = new vscode.CancellationTokenSource();

const operations = {
  async open(path: string, selection?: [number, number]) {
    const range = selection && new vscode.Range(selection[0] - 1, 0, selection[1], 0);
    await vscode.window.showTextDocument(fileAt(path), { preview: false, selection: range });
  },
  async type(text: string) {
    await vscode.window.activeTextEditor?.edit((edit) => edit.insert(new vscode.Position(0, 0), text));
  },
  async execute(command: string) {
    await vscode.commands.executeCommand(command);
  },
  /** Has the editor load the chat models, and returns how many there are. */
  models: async () => (await vscode.lm.selectChatModels({ vendor: "copilot" })).length,
  hostPid: () => process.pid,
  isEnabled: (extension: string) => vscode.extensions.getExtension(extension) !== undefined,
  async chat(query: string) {
    await vscode.commands.executeCommand("workbench.action.chat.open", { query });
  },
  async configure(key: string, value: unknown) {
    await vscode.workspace.getConfiguration().update(key, value ?? undefined, vscode.ConfigurationTarget.Global);
  },
  setting: (key: string) => vscode.workspace.getConfiguration().get(key),
  /** Returns the text of the open Output views, or of other documents with that scheme. */
  text(scheme: string) {
    const documents = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === scheme);
    return documents.map((document) => document.getText()).join("\n");
  },
  comment(path: string, first: number, last: number, body: string) {
    const comment = { author: { name: "maintainer" }, body, mode: vscode.CommentMode.Preview };
    const thread = comments.createCommentThread(fileAt(path), new vscode.Range(first - 1, 0, last - 1, 0), [comment]);
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  },
  async tool(name: string, input: object, toolInvocationToken?: vscode.ChatParticipantToolToken) {
    try {
      const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken }, calls.token);
      return JSON.parse((content[0] as vscode.LanguageModelTextPart).value) as Record<string, unknown>;
    } catch (error) {
      return { error: String(error) };
    }
  },
  cancelTools() {
    calls.cancel();
    calls = new vscode.CancellationTokenSource();
  },
  /** Has the chat model answer its latest request. Returns false if that is not about command. */
  judge(command: string, answer: string) {
    if (!held?.prompt.includes(command)) return false;
    held.answer(answer);
    return true;
  },
};

export type Operations = typeof operations;

const comments = vscode.comments.createCommentController("peer", "Review");

const model: vscode.LanguageModelChatProvider = {
  provideLanguageModelChatInformation: () => [
    {
      id: "judge",
      name: "Scripted",
      family: "scripted",
      version: "1",
      maxInputTokens: 100_000,
      maxOutputTokens: 1000,
      capabilities: { toolCalling: true },
      isDefault: true,
      isUserSelectable: true,
    },
  ],
  async provideLanguageModelChatResponse(_model, messages, _options, progress) {
    const parts = messages.flatMap(({ content }) => content as vscode.LanguageModelTextPart[]);
    const prompt = parts.map(({ value }) => value).join("\n");
    const text = await new Promise<string>((answer) => (held = { prompt, answer }));
    progress.report(new vscode.LanguageModelTextPart(text));
  },
  provideTokenCount: () => Promise.resolve(1),
};

/** Runs its prompt as a command, the way an agent in chat does. */
const agent: vscode.ChatRequestHandler = async ({ prompt, toolInvocationToken }, _history, response) => {
  const input = {
    command: prompt,
    explanation: "Records the build.",
    goal: "A build",
    riskAssessment: "Low",
    timeout: 0,
  };
  const answer = await operations.tool("run_in_shell", input, toolInvocationToken);
  response.markdown("error" in answer ? "It did not run." : `It exited with ${String(answer.exitCode)}.`);
};

export function activate(): void {
  vscode.workspace.registerTextDocumentContentProvider("pr", {
    provideTextDocumentContent: ({ path }) => readFile(path, "utf8"),
  });
  vscode.lm.registerLanguageModelChatProvider("copilot", model);
  vscode.chat.createChatParticipant("peer.agent", agent);
  createServer((request, response) => {
    json(request)
      .then((args) => (operations[request.url?.slice(1) as "text"] as (...args: unknown[]) => unknown)(...(args as [])))
      .then(
        (result) => response.end(JSON.stringify({ result })),
        (error: unknown) => response.end(JSON.stringify({ failure: String(error) })),
      );
  }).listen(process.env.PEER_SOCKET);
}

/** With "pr:" before it, the path names the file as a pull request's diff shows it. */
function fileAt(path: string): vscode.Uri {
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (!folder) throw new Error("no folder is open");
  const file = vscode.Uri.joinPath(folder.uri, path.replace(/^pr:/, ""));
  return path.startsWith("pr:") ? file.with({ scheme: "pr", query: "base" }) : file;
}
