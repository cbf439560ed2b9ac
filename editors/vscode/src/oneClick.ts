// Makes a double click on a row's button count once.

/** The longest time between the two clicks of a double click, by the default of Windows and macOS. */
export const DOUBLE_CLICK_MS = 500;

/**
 * Runs one action at a time. It also ignores one that comes right after another, even if that has ended:
 * the first click's row is gone by then, and the second click has landed on the next row.
 */
export class OneClick {
  private isRunning = false;
  private lastClick = -Infinity;

  constructor(private readonly now: () => number = () => performance.now()) {}

  async run(action: () => Promise<void>): Promise<void> {
    if (this.isRunning || this.now() - this.lastClick < DOUBLE_CLICK_MS) return;
    this.isRunning = true;
    this.lastClick = this.now();
    try {
      await action();
    } finally {
      this.isRunning = false;
    }
  }
}
