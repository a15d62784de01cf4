import * as vscode from "vscode";
import { renderThreads, threadItem, type Thread } from "../comments";
import type { Agent } from "./agent";
import { command } from "./commands";
import { chooseFolder, fileItem, pathIn } from "./documents";
import { isOn } from "./settings";

const participant = "bringCommentsToChat";
const fixRequest = "Address the review comment in the context with the smallest change that resolves it.";

/** Registers Copy to Chat, the chat participant that it calls, and Fix with A3S. */
export function registerComments(context: vscode.ExtensionContext, agent: Agent): void {
  const queue = new Map<vscode.CommentThread, Thread>();
  const counter = vscode.window.createStatusBarItem();

  // The comment never enters the chat's input, where "#", "@" and "/" would be commands.
  command(context, "copyToChat", async (thread: vscode.CommentThread) => {
    if (!isOn("copyToChat.enabled")) throw new Error("Copy to Chat is off: see a3sCode.copyToChat.enabled.");
    queue.set(thread, snapshot(thread, vscode.workspace.asRelativePath(fileOf(thread))));
    const isPartialQuery = isOn("copyToChat.queueBeforeSend");
    counter.text = `$(comment-discussion) ${queue.size} queued for @${participant}`;
    if (isPartialQuery) counter.show();
    await vscode.commands.executeCommand("workbench.action.chat.open", { query: `@${participant} `, isPartialQuery });
  });

  context.subscriptions.push(
    counter,
    vscode.chat.createChatParticipant(`a3sCode.${participant}`, (_request, _history, response) => {
      const threads = renderThreads([...queue.values()]);
      response.markdown(threads || "Nothing is queued. Click **Copy to Chat** on a comment thread.");
      queue.clear();
      counter.hide();
    }),
  );

  command(context, "fixComment", async (thread: vscode.CommentThread) => {
    const file = fileOf(thread);
    const folder = await chooseFolder(file);
    if (!folder) return;
    const path = pathIn(folder, file);
    const comment = threadItem(snapshot(thread, path ?? thread.uri.path));
    await agent.run("edit", folder, fixRequest, async () => [
      comment,
      ...(path ? await fileItem("commented file", folder, path) : []),
    ]);
  });
}

// A thread in a diff has a scheme such as "git" or "pr", but still the path of the file on disk.
function fileOf(thread: vscode.CommentThread): vscode.Uri {
  return thread.uri.scheme === "file" ? thread.uri : vscode.Uri.file(thread.uri.path);
}

function snapshot({ range, comments }: vscode.CommentThread, path: string): Thread {
  return {
    path,
    range: range && { first: range.start.line + 1, last: range.end.line + 1 },
    comments: comments.map(({ author, body }) => ({
      author: author.name,
      body: typeof body === "string" ? body : body.value,
    })),
  };
}
