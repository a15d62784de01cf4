import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./eventually";
import { briefly, type Workbench } from "./workbench";

export async function ask(editor: Workbench): Promise<void> {
  for (const path of [".env", "outside.txt", "tax.go"]) await editor.peer("open", path);
  await editor.peer("open", "cart.go", [6, 8]);
  await editor.ask("Why is the total too low?");

  const output = await editor.finishes(/read-only · \d+ tokens/);
  assert.match(output, /^\+ cart.go:6-8 \(selection\)\n\+ cart.go \(active file\)\n\+ tax.go \(open file\)$/m);
  assert.match(output, /^- .env \(left out: .*credential.*\n- outside.txt \(left out: it leads outside/m);
  assert.match(output, /^The loop starts at 1, so the first price is never added.$/m);
  for (let n = 0; n < 2; n++) await editor.peer("execute", "workbench.action.decreaseViewHeight");
  await editor.screenshot("ask", { height: 590 });
}

export async function fitTheBudget(editor: Workbench): Promise<void> {
  await editor.peer("configure", "a3sCode.maxContextBytes", 1024);
  await editor.peer("open", "tax.go");
  await editor.peer("open", "README.md");
  await editor.peer("type", `Not saved yet. ${"€".repeat(400)}`);
  await editor.ask("What does it say?");
  const output = await editor.finishes(/It is cut short.*tokens/s);
  assert.match(output, /^\+ README.md \(active file, cut to fit\)\n- tax.go \(left out: does not fit/m);
  await editor.peer("configure", "a3sCode.maxContextBytes", null);
  await editor.peer("execute", "workbench.action.revertAndCloseActiveEditor");
}

/** The model would fail the test if this request reached it. */
export async function declineToSave(editor: Workbench): Promise<void> {
  await editor.peer("open", "README.md");
  await editor.peer("type", "Not saved yet.");
  await editor.palette("Edit with Editor Context");
  await editor.answer("Edit with A3S", "Never mind.");
  await editor.press(editor.dialog("README.md"), "Cancel");
  await editor.peer("execute", "workbench.action.revertAndCloseActiveEditor");
  assert.equal(readFileSync(join(editor.folder, "README.md"), "utf8"), "# Shop\n");
}

export async function edit(editor: Workbench): Promise<void> {
  await editor.peer("open", "cart.go");
  await editor.peer("type", "// Package shop prices a cart.\n");
  const line = editor.page.locator(".editor-instance .view-line", { hasText: "Total(" });
  const entry = editor.page.getByRole("menuitem", { name: "Edit with Editor Context" });
  await eventually(async () => {
    await editor.page.keyboard.press("Escape");
    await line.click({ button: "right", ...briefly });
    // A menu ignores a click in its first moments.
    await entry.click({ delay: 300, ...briefly });
    await editor.inputBox("Edit with A3S").waitFor(briefly);
  });
  await editor.answer("Edit with A3S", "Count the first price too.");
  await editor.press(editor.dialog("Save your changes first?"), "Save and Continue");

  await editor.finishes(/Changed cart.go\n.*workspace-write/);
  assert.match(readFileSync(join(editor.folder, "cart.go"), "utf8"), /^\/\/ Package shop.*i := 0;/s);
  await editor.page.locator(".scm-view .monaco-list-row", { hasText: "cart.go" }).waitFor();
  await editor.screenshot("edit", { height: 520 });
}
