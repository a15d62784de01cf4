import assert from "node:assert/strict";
import { eventually } from "./eventually";
import { living, old, watched } from "./executables";
import type { Workbench } from "./workbench";

const extension = "a3s-action.a3s-code";

export async function untrustedWorkspace(editor: Workbench): Promise<void> {
  await editor.page.locator(".statusbar").getByText("Restricted Mode").click();
  assert.equal(await editor.peer("isEnabled", extension), false);
  assert.ok((await editor.peer("tool", "get_last_shell_command", {})).error);

  const buttons = editor.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust\b(?! Parent)/ });
  await buttons.first().click();
  await eventually(async () => assert.ok(await editor.peer("isEnabled", extension)));
}

export async function missingExecutable(editor: Workbench): Promise<void> {
  await editor.peer("configure", "a3sCode.executablePath", "a3s-that-is-not-installed");
  await editor.ask("Anyone there?");
  const message = editor.notification("was not found. To install a3s");
  await message.getByRole("button", { name: "Open Settings" }).click();
  await editor.page.locator(".setting-item-label", { hasText: "Executable Path" }).waitFor();
}

export async function oldExecutable(editor: Workbench): Promise<void> {
  await editor.peer("configure", "a3sCode.executablePath", old());
  assert.match(String((await editor.peer("tool", "get_last_shell_command", {})).error), /too old.*To install a3s/);
  await editor.notification("too old").waitFor();
  await editor.peer("configure", "a3sCode.executablePath", watched());
}

export async function refusedKey(editor: Workbench): Promise<void> {
  await editor.ask("Is the key good?");
  await editor.notification("refused the key").waitFor();
  await editor.finishes(/Failed: .*Check that OPENAI_API_KEY/);
}

/** Starts an answer that never ends, and returns its process. */
async function stall(editor: Workbench) {
  await editor.ask("Take your time.");
  // The model sends no more than this, so the answer is shown as it arrives.
  await editor.shows("output", /Let me think\.\n$/);
  const [child] = living();
  assert.ok(child);
  return child;
}

export async function cancel(editor: Workbench): Promise<void> {
  assert.match((await stall(editor)).args, /code exec --mode=plan --tool-policy=read-only/);
  await editor.notification("A3S is answering").getByRole("button", { name: "Cancel" }).click();
  await editor.finishes(/Cancelled\./);
  assert.deepEqual(living(), []);

  await stall(editor);
  await editor.palette("Edit with Editor Context");
  await editor.notification("A3S is still working").waitFor();
  await editor.palette("Cancel Run");
  await editor.finishes(/Cancelled\./);
  assert.deepEqual(living(), []);
}

export async function deadline(editor: Workbench): Promise<void> {
  await editor.peer("configure", "a3sCode.timeoutSeconds", 2);
  await editor.ask("Take your time.");
  await editor.finishes(/stopped after 2 s. Raise a3sCode.timeoutSeconds/);
  assert.deepEqual(living(), []);
  await editor.peer("configure", "a3sCode.timeoutSeconds", null);
}

export async function death(editor: Workbench): Promise<void> {
  process.kill((await stall(editor)).pid, "SIGKILL");
  await editor.finishes(/Failed: a3s gave no result: it was ended by SIGKILL/);
}
