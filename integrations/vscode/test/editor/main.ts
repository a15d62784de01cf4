// Drives the packaged extension in code-server. The Go test in e2e/rigs/vscode starts it, with
// the workspace as its argument and with a3s and the scripted model in its environment.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import * as agent from "./askAndEdit";
import * as comments from "./comments";
import { eventually, patienceMs } from "./eventually";
import * as failures from "./failures";
import { startServer } from "./server";
import * as shell from "./shell";
import { viewport, Workbench } from "./workbench";

// Each step builds on those before it, so the first failure ends the run.
const steps = [
  failures.untrustedWorkspace,
  agent.ask,
  agent.fitTheBudget,
  agent.declineToSave,
  failures.missingExecutable,
  failures.oldExecutable,
  failures.refusedKey,
  failures.cancel,
  failures.deadline,
  failures.death,
  agent.edit,
  comments.copyToChat,
  comments.queueForChat,
  comments.switchOffCopyToChat,
  comments.fixComment,
  shell.followRules,
  shell.approveOnce,
  shell.strayEnterDenies,
  shell.useEveryTool,
  shell.watchAndKill,
  shell.withdrawQuestion,
  shell.showLongCommand,
  shell.restartAfterDeath,
  shell.refuseBadRule,
  shell.assessRisk,
  shell.askWhenRiskModelIsLate,
  shell.autoApproveAndSwitchOff,
  shell.endWithTheEditor,
];

async function main(vsix: string, browserPath: string, folder: string): Promise<void> {
  const server = await startServer(vsix);
  try {
    const browser = await chromium.launch({
      executablePath: browserPath,
      args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    try {
      const page = await browser.newPage({ viewport });
      page.setDefaultTimeout(patienceMs);
      await page.goto(`${server.url}?folder=${encodeURIComponent(folder)}`, { waitUntil: "commit" });
      await drive(new Workbench(page, folder, server.peerSocket));
    } finally {
      await browser.close();
    }
  } finally {
    await server.stop();
  }
}

async function drive(editor: Workbench): Promise<void> {
  try {
    await eventually(async () => assert.equal(await editor.peer("models"), 1));
    for (const step of steps) {
      console.log(`${process.uptime().toFixed()} s: ${step.name}`);
      await Promise.race([editor.closeEverything().then(() => step(editor)), stuck()]);
    }
  } catch (error) {
    console.error(`The editor shows:\n${await editor.page.locator("body").innerText().catch(String)}`);
    await editor.screenshot("failure");
    throw error;
  }
}

/** Fails a step that waits for an answer that never comes. */
function stuck(): Promise<never> {
  return new Promise((_, reject) => setTimeout(reject, 2 * patienceMs, new Error("the step is stuck")).unref());
}

const [vsix = "", browserPath = "", folder = ""] = process.argv.slice(2);
main(vsix, browserPath, folder).catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
