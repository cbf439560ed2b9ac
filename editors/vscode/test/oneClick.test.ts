import assert from "node:assert/strict";
import { test } from "node:test";
import { DOUBLE_CLICK_MS, OneClick } from "../src/oneClick";

test("the second click of a double click is ignored, and a later click is not", async () => {
  let time = 0;
  const clicks = new OneClick(() => time);
  const ran: number[] = [];
  for (time of [0, 200, DOUBLE_CLICK_MS + 200]) {
    await clicks.run(() => {
      ran.push(time);
      return Promise.resolve();
    });
  }
  assert.deepEqual(ran, [0, DOUBLE_CLICK_MS + 200]);
});

test("a click is ignored while a slow action runs, and a failure ends that", async () => {
  let time = 0;
  const clicks = new OneClick(() => time);
  const slow = clicks.run(() => Promise.reject(new Error("first")));
  time += 10 * DOUBLE_CLICK_MS;
  const ignored = clicks.run(() => Promise.reject(new Error("second")));
  await assert.rejects(slow, /first/);
  await ignored;
  await assert.rejects(
    clicks.run(() => Promise.reject(new Error("third"))),
    /third/,
  );
});
