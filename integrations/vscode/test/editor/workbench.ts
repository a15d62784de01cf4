import assert from "node:assert/strict";
import { request, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { Locator, Page } from "playwright-core";
import { eventually } from "./eventually";
import type { Operations } from "./peer";

/** For one try at something that is tried again. */
export const briefly = { timeout: 20_000 };

export const viewport = { width: 1100, height: 680 };

/** The editor in the browser, as a user sees it. */
export class Workbench {
  constructor(
    readonly page: Page,
    readonly folder: string,
    private readonly peerSocket: string,
  ) {}

  /** Calls one of the peer extension's operations. */
  async peer<Name extends keyof Operations>(name: Name, ...args: Parameters<Operations[Name]>) {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { socketPath: this.peerSocket, path: `/${name}`, method: "POST", agent: false };
      request(options, resolve).on("error", reject).end(JSON.stringify(args));
    });
    const { result, failure } = (await json(response)) as { result: unknown; failure?: string };
    assert.equal(failure, undefined);
    return result as Awaited<ReturnType<Operations[Name]>>;
  }

  /** Runs a command from the palette and makes its choices. A picker closes if something takes the focus. */
  async palette(title: string, ...choices: string[]): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(`>A3S Code: ${title}`, briefly);
      for (const label of [`A3S Code: ${title}`, ...choices]) {
        await this.page.locator(".quick-input-list .label-name", { hasText: label }).first().click(briefly);
      }
    });
  }

  inputBox(title: string): Locator {
    const heading = this.page.locator(".quick-input-title", { hasText: title });
    return this.page.locator(".quick-input-widget", { has: heading }).locator(".quick-input-box input");
  }

  async ask(request: string): Promise<void> {
    await this.palette("Ask with Editor Context");
    await this.answer("Ask A3S", request);
  }

  async answer(title: string, text: string): Promise<void> {
    await this.inputBox(title).fill(text);
    await this.inputBox(title).press("Enter");
  }

  dialog(text: string): Locator {
    return this.page.locator(".monaco-dialog-box", { hasText: text });
  }

  async press(dialog: Locator, button: string): Promise<void> {
    await dialog.getByRole("button", { name: button, exact: true }).click();
    await dialog.waitFor({ state: "detached" });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  /** Waits until the open documents with this scheme match, and returns their text. */
  shows(scheme: "output" | "a3s-shell", pattern: RegExp): Promise<string> {
    return eventually(async () => {
      const text = await this.peer("text", scheme);
      assert.match(text, pattern);
      return text;
    });
  }

  /** Waits for the end of an Ask or Edit whose output matches, and returns that output. */
  async finishes(pattern: RegExp): Promise<string> {
    const text = await this.shows("output", pattern);
    await this.notification(/A3S is (answering|editing)/).waitFor({ state: "detached" });
    return text;
  }

  get chatInput(): Locator {
    return this.page.locator(".interactive-input-part .monaco-editor");
  }

  chatResponse(text: string): Locator {
    return this.page.locator(".interactive-response", { hasText: text });
  }

  async closeEverything(): Promise<void> {
    for (const part of ["AllEditors", "Panel", "AuxiliaryBar"])
      await this.peer("execute", `workbench.action.close${part}`);
    await this.peer("execute", "notifications.clearAll");
  }

  /** Saves a picture of the page, of its top, or of one element. */
  async screenshot(name: string, part: Locator | { height: number } = viewport): Promise<void> {
    const folder = process.env.SCREENSHOTS;
    if (!folder) return;
    await this.page.mouse.move(0, 0);
    await this.page.waitForTimeout(1500); // for highlighting and fades; no check depends on it
    const path = join(folder, `${name}.png`);
    if ("height" in part) await this.page.screenshot({ path, clip: { x: 0, y: 0, ...viewport, ...part } });
    else await part.screenshot({ path });
  }
}
