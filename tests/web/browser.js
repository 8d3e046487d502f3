// The browser that WARPFIT_BROWSER names, by default the Chromium on PATH, driven by Playwright.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, delimiter, resolve } from "node:path";
import { build } from "./program.js";

const chosen = process.env.WARPFIT_BROWSER ?? process.env.WARPFIT_CHROMIUM;
const executablePath = (chosen ? [chosen] : ["chromium", "chromium-browser", "google-chrome"])
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => resolve(folder, name)))
  .find(existsSync);
assert.ok(executablePath || !chosen, `there is no browser ${chosen}`);

/** Why browser tests cannot run here, or false. */
export const skip = !executablePath && "there is no chromium on PATH";

export const isFirefox = basename(executablePath ?? "").includes("firefox");

export function launch() {
  const { chromium, firefox } = createRequire(resolve(build, "tests/web") + "/")("playwright-core");
  // This channel speaks WebDriver BiDi, and so needs no build of Firefox with Playwright's patches.
  return isFirefox
    ? firefox.launch({ executablePath, channel: "moz-firefox" })
    : chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * A page whose `faults` collects what must never happen: a script's error, a breach of the content
 * security policy, a dialog, or a request for anything that does not start with `origin`.
 */
export async function watchedPage(browser, origin, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(Number(process.env.WARPFIT_BROWSER_TIMEOUT_MS ?? 180_000));
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.stack));
  page.on("dialog", (dialog) => page.faults.push(`a dialog: ${dialog.message()}`));
  page.on("console", (message) => {
    const failedRequest = message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !failedRequest) page.faults.push(message.text());
  });
  page.on("request", (request) => {
    if (![origin, "about:blank"].some((start) => request.url().startsWith(start)))
      page.faults.push(`a request for ${request.url()}`);
  });
  return page;
}

export const card = (page, name) => page.getByRole("region", { name, exact: true });

/** Waits until `part` of the page has this text. */
export const shows = (part, text) => part.getByText(text).first().waitFor();

export const button = (part, name) => part.getByRole("button", { name, exact: true });

/** Opens a view afresh, as a link from elsewhere does. */
export async function visit(page, address) {
  await page.goto("about:blank");
  await page.goto(address);
}

/** Gives the page a token, as if the user had typed it. */
export async function signIn(page, warpfit) {
  await page.goto(warpfit.url);
  await page.evaluate((token) => sessionStorage.setItem("warpfit-token", token), warpfit.token);
}

/** That nothing of `part` lies beyond the right edge of the window or of its table. */
export async function assertInView(part) {
  const beyond = await part.evaluate((element) => {
    const edge = Math.min(innerWidth, element.closest(".scroller").getBoundingClientRect().right);
    return element.getBoundingClientRect().right - edge;
  });
  assert.ok(beyond <= 1, `it reaches ${beyond} pixels too far`);
}

export async function assertFitsANarrowWindow(page) {
  const usual = page.viewportSize();
  await page.setViewportSize({ width: 360, height: 740 });
  // Charts follow their frames a moment later.
  await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth, null, {
    timeout: 30_000,
  });
  await page.setViewportSize(usual);
  assert.deepEqual(page.faults, []);
}
