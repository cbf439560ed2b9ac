// Opens the pages of `-f html` in Chromium. `.ci/browser` installs what this needs, and runs it.

const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const { mkdtempSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");

const axe = require("axe-core");
const { chromium } = require("playwright-core");

const VIEWS = {
  light: { colorScheme: "light", viewport: { width: 1100, height: 900 } },
  dark: { colorScheme: "dark", viewport: { width: 1100, height: 900 } },
  phone: { colorScheme: "light", viewport: { width: 360, height: 740 }, isMobile: true },
};
const MARKUP = `"'></title></style></script><script>document.title='ran'</script><img src=x onerror="document.title='ran'"><!--`;

const scratch = mkdtempSync(join(tmpdir(), "toolwatch-pages-"));
/** The address of each page, by its name. */
const pages = {};
let browser;

function toolwatch(folder, ...args) {
  return spawnSync(process.env.TOOLWATCH_BIN, args, { cwd: join(scratch, folder), encoding: "utf8" });
}

function writePage(name, folder, ...args) {
  const { stdout, stderr } = toolwatch(folder, ...args, "-f", "html");
  assert.match(stdout, /^<!DOCTYPE html>/, stderr);
  writeFileSync(join(scratch, `${name}.html`), stdout);
  pages[name] = pathToFileURL(join(scratch, `${name}.html`)).href;
}

/** Tools with markup in each text, a hidden character, and a word that is wider than any screen. */
function strangeTools(isNew) {
  const properties = { [MARKUP]: { enum: isNew ? [MARKUP] : [MARKUP, `${MARKUP}2`], description: MARKUP } };
  const description = isNew ? `Reads a\u200b file. ${MARKUP} ${"wide".repeat(80)}` : "Reads a file.";
  const tools = [{ name: MARKUP, description, inputSchema: { type: "object", properties } }];
  if (isNew) tools.push({ name: `new${MARKUP}`, description: `\`${MARKUP}\``, inputSchema: { type: "object" } });
  return JSON.stringify({ version: `${MARKUP}${isNew}`, tools });
}

before(async () => {
  toolwatch(".", "demo", "demo");
  writePage("check", "demo", "check");
  writePage("list", "demo", "list");

  execFileSync("git", ["init", "-q", join(scratch, "strange")]);
  writeFileSync(join(scratch, "strange/<b>old.json"), strangeTools(false));
  writeFileSync(join(scratch, "strange/<b>new.json"), strangeTools(true));
  writePage("strange-diff", "strange", "diff", "<b>old.json", "<b>new.json");
  writePage("strange-audit", "strange", "audit");
  writePage("strange-list", "strange", "list");
  writePage("error", "strange", "diff", "<b>old.json", "<b>missing.json");

  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser?.close();
  rmSync(scratch, { recursive: true });
});

/** Fails the test if the page makes a request or logs an error. */
async function open(context, name, options = VIEWS.light) {
  const page = await browser.newPage(options);
  const trouble = [];
  page.on("request", (request) => request.url() !== pages[name] && trouble.push(request.url()));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  context.after(async () => {
    await page.close();
    assert.deepEqual(trouble, []);
  });
  await page.goto(pages[name]);
  return page;
}

const shownCards = (page) => page.locator(".card:visible > header > :first-child").allTextContents();

for (const name of ["check", "list", "strange-diff", "strange-audit", "strange-list", "error"]) {
  for (const [view, options] of Object.entries(VIEWS)) {
    test(`${name}, ${view}: fits the screen and passes axe`, async (context) => {
      const page = await open(context, name, options);
      await page.screenshot({ path: join(process.env.TOOLWATCH_SCREENS, `${name}-${view}.png`), fullPage: true });
      await page.evaluate(() => document.querySelectorAll("details").forEach((details) => (details.open = true)));
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= options.viewport.width);
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run());
      assert.deepEqual(
        violations.map((violation) => `${violation.id}: ${violation.nodes[0].html}`),
        [],
      );
    });
  }
}

test("a card has the changed words and the failing call, side by side until the screen is narrow", async (context) => {
  for (const view of ["light", "phone"]) {
    const card = (await open(context, "check", VIEWS[view])).locator(".card", { hasText: "refund_order" });
    assert.equal(await card.locator(".risky del").textContent(), "ONLY after the customer confirms.");
    assert.match(await card.locator(".call code").textContent(), /^refund_order\(.*unwanted/);
    const old = await card.locator(".risky .old").boundingBox();
    const current = await card.locator(".risky .new").boundingBox();
    assert.equal(old.y === current.y, view === "light");
  }
});

test("the keyboard alone filters by severity, searches and opens an explanation", async (context) => {
  const page = await open(context, "check");
  const all = await shownCards(page);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  assert.equal(await page.locator(".change.breaking:visible").count(), 0);
  assert.ok((await page.locator(".change.risky:visible").count()) > 0);
  await page.keyboard.press("Space");
  assert.deepEqual(await shownCards(page), all);

  await page.keyboard.press("/");
  await page.keyboard.type("PARCEL language");
  assert.deepEqual(await shownCards(page), ["track_parcel"]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator(".why[open]:visible").count(), 1);
});

test("the catalogue is searched by what a parameter allows", async (context) => {
  const page = await open(context, "list");
  await page.getByRole("searchbox").fill("damaged");
  assert.deepEqual(await shownCards(page), ["refund_order"]);
  await page.getByRole("searchbox").fill("no such words");
  assert.equal(await page.getByRole("status").textContent(), "Nothing matches.");
});

test("a stranger's markup stays text, and a hidden character is spelled out", async (context) => {
  for (const name of ["strange-diff", "strange-audit", "strange-list"]) {
    const page = await open(context, name);
    assert.equal(await page.locator("img, b, main script").count(), 0);
    assert.notEqual(await page.title(), "ran");
    assert.ok((await shownCards(page)).some((heading) => heading.startsWith(MARKUP)));
    const text = await page.locator("main").textContent();
    assert.ok(/\\u\{200b\}|U\+200B/.test(text) && !text.includes("\u200b"), name);
  }
});

test("with scripts off, every card shows and no dead control does", async (context) => {
  const page = await open(context, "check", { ...VIEWS.light, javaScriptEnabled: false });
  assert.deepEqual(await shownCards(page), await shownCards(await open(context, "check")));
  assert.equal(await page.locator("input:visible").count(), 0);
});
