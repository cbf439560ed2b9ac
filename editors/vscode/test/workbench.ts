// One VS Code window, driven with the keyboard and the mouse.

import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { DOUBLE_CLICK_MS } from "../src/oneClick";
import { eventually } from "./eventually";

/** For a step inside `eventually`, which starts over when a redraw takes a widget away. */
const BRIEFLY = { timeout: 5000 };

export class Workbench {
  readonly editor: Locator;
  readonly view: Locator;
  readonly rows: Locator;
  readonly status: Locator;
  readonly errorSquiggles: Locator;
  readonly notifications: Locator;

  constructor(readonly page: Page) {
    this.editor = page.locator(".editor-instance");
    this.view = page.locator(".pane", { has: page.locator("h3.title", { hasText: "Tool changes" }) });
    this.rows = this.view.locator(".monaco-list-row");
    this.status = page.locator('[id="toolwatch.toolwatch.changes"]');
    this.errorSquiggles = this.editor.locator(".squiggly-error");
    this.notifications = page.locator(".notification-list-item-message", { hasText: /toolwatch|server/i });
  }

  /** Waits until the texts of `elements` are `expected`, one for one. */
  async expect(elements: Locator, expected: RegExp[]): Promise<void> {
    await eventually(async () => {
      const texts = (await elements.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
      const isMatch = texts.length === expected.length && texts.every((text, i) => expected[i]?.test(text));
      assert.ok(isMatch, `expected ${expected.join(", ")} but saw ${JSON.stringify(texts)}`);
    });
  }

  /** Starts over if the row is not there: the palette lists only the commands that it found on opening. */
  private async quickOpen(typed: string, label = typed): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.pick(typed, label).catch(async (error: unknown) => {
        await this.page.keyboard.press("Escape");
        throw error;
      });
    });
  }

  async run(command: string): Promise<void> {
    await this.quickOpen(`>${command}`, command);
  }

  /** Types into the open quick pick, and chooses the first row once it has `label`. */
  async pick(typed: string, label = typed): Promise<void> {
    const widget = this.page.locator(".quick-input-widget");
    await widget.locator(".quick-input-box input").fill(typed, BRIEFLY);
    await widget.locator(".monaco-list-row.focused", { hasText: label }).waitFor(BRIEFLY);
    await this.page.keyboard.press("Enter");
  }

  async showView(): Promise<void> {
    await this.run("Focus on Tool changes View");
    // A list draws only the rows that fit, so Git's views must make room once they have appeared.
    const headers = this.page.locator(".sidebar .pane-header");
    await headers.filter({ hasText: "Graph" }).waitFor();
    const others = headers.filter({ hasNotText: "Tool changes" }).and(this.page.locator(".expanded"));
    await eventually(async () => {
      if ((await others.count()) > 0) await others.first().press("ArrowLeft", BRIEFLY);
      assert.equal(await others.count(), 0);
    });
  }

  async openFile(name: string): Promise<void> {
    await this.quickOpen(name);
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.quickOpen(`:${line}:${column}`, `line ${line}`);
    await this.expectCursor(line, column);
  }

  async expectCursor(line: number, column: number): Promise<void> {
    await this.expect(this.page.locator('[id="status.editor.selection"]'), [
      new RegExp(`^Ln ${line}, Col ${column}$`),
    ]);
  }

  async typeOver(line: number, column: number, old: string, text: string): Promise<void> {
    await this.goTo(line, column);
    for (let left = old.length; left > 0; left--) await this.page.keyboard.press("Shift+ArrowRight");
    await this.page.keyboard.type(text);
  }

  /** Chooses from the light bulb's menu at the cursor. */
  async quickFix(title: RegExp): Promise<void> {
    const focused = this.page.locator(".action-widget .monaco-list-row.focused");
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+.");
      await focused.waitFor(BRIEFLY);
    });
    await eventually(async () => {
      const text = await focused.innerText();
      if (!title.test(text)) await this.page.keyboard.press("ArrowDown");
      assert.match(text, title);
    });
    await this.page.keyboard.press("Enter");
  }

  async clickInline(rowText: string, button: RegExp, clickCount = 1): Promise<void> {
    const row = this.rows.filter({ hasText: rowText });
    // Any sooner, and it would be taken for the second half of a double click.
    await this.page.waitForTimeout(DOUBLE_CLICK_MS);
    await eventually(async () => {
      await row.hover(BRIEFLY);
      await row.getByRole("button", { name: button }).click({ ...BRIEFLY, clickCount });
    });
  }

  async accept(rowText: string, button: RegExp, reason: string): Promise<void> {
    await this.clickInline(rowText, button);
    await this.page.getByPlaceholder("Reason").fill(reason);
    await this.page.keyboard.press("Enter");
  }

  async rename(name: string): Promise<void> {
    const input = this.page.locator(".rename-input");
    await eventually(async () => {
      await this.page.keyboard.press("F2");
      await input.fill(name, BRIEFLY);
    });
    await this.page.keyboard.press("Enter");
  }

  async save(): Promise<void> {
    await this.page.keyboard.press("Control+s");
    await this.expect(this.page.locator(".tab.active.dirty"), []);
  }
}
