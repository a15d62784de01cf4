import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Workbench } from "./workbench";

function button(editor: Workbench, comment: string, name: string) {
  return editor.page.locator(".review-widget", { hasText: comment }).getByRole("button", { name });
}

export async function copyToChat(editor: Workbench): Promise<void> {
  await editor.peer("open", "README.md");
  await editor.peer("comment", "README.md", 1, 1, "Say what it does. ![pixel](pixel.png)");
  await button(editor, "Say what it does", "Copy to Chat").click();
  const response = editor.chatResponse("maintainer: Say what it does. ![pixel](pixel.png)");
  assert.match(await response.innerText(), /README.md\s+Line 1/);
}

export async function queueForChat(editor: Workbench): Promise<void> {
  await editor.peer("configure", "a3sCode.copyToChat.queueBeforeSend", true);
  await editor.peer("execute", "workbench.action.chat.newChat");
  const threads = [
    ["cart.go", 5, 5, "Are these cents or euros?"],
    ["pr:tax.go", 4, 4, "The rate is 20 now, not 19."],
    ["cart.go", 1, 2, "Name the package after the cart."],
  ] as const;
  for (const [index, [path, first, last, body]] of threads.entries()) {
    await editor.peer("open", path);
    await editor.peer("comment", path, first, last, body);
    // A second click on a thread does not queue it again.
    await button(editor, body, "Copy to Chat").click();
    await button(editor, body, "Copy to Chat").click();
    await editor.page.locator(".statusbar", { hasText: `${index + 1} queued for` }).waitFor();
  }
  await editor.chatInput.filter({ hasText: "@bringCommentsToChat" }).click();
  await editor.page.keyboard.press("Enter");

  const brought = await editor.chatResponse("The rate is 20").innerText();
  assert.match(brought, /cart.go\s+Lines 1-2\s.*Name the package.*Line 5\s.*cents or euros.*tax.go\s+Line 4\s/s);
  assert.doesNotMatch(brought, /Say what it does/);
  await editor.page.locator(".statusbar", { hasText: "queued for" }).waitFor({ state: "detached" });
  await editor.screenshot("comments");
}

export async function switchOffCopyToChat(editor: Workbench): Promise<void> {
  await editor.peer("open", "pr:tax.go");
  const copy = button(editor, "The rate is 20", "Copy to Chat");
  await copy.waitFor();
  await editor.peer("configure", "a3sCode.copyToChat.enabled", false);
  await copy.waitFor({ state: "detached" });
}

export async function fixComment(editor: Workbench): Promise<void> {
  await editor.peer("open", "pr:tax.go");
  await button(editor, "The rate is 20", "Fix with A3S").click();
  await editor.finishes(/\+ tax.go:4 \(review comment\).*Changed tax.go/s);
  assert.match(readFileSync(join(editor.folder, "tax.go"), "utf8"), /Rate = 20/);
}
