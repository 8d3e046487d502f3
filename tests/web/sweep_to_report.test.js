// One visit, from an empty daemon to a saved report. Each test goes on from the one before.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  assertFitsANarrowWindow,
  button,
  card,
  launch,
  shows,
  skip,
  watchedPage,
} from "./browser.js";
import { Warpfit } from "./program.js";

const markup = "</script><img src=x onerror=alert(1)>";

const source = `
#if ROWS == 3
#error ${markup} trade_secret
#endif
kernel void fill(global int* x, int n) {
    for (int i = get_global_id(0) * ROWS, end = min(n, i + ROWS); i < end; ++i) x[i] = i;
}`;

const spec = {
  name: "fill",
  sources: { opencl: "fill.cl" },
  entry: "fill",
  sizes: { n: 4096 },
  parameters: { bx: [8, 32], note: ["plain", "<i>slanted</i>"] },
  defines: { ROWS: [1, 2, 3] },
  default: { bx: 8, note: "plain", ROWS: 1 },
  block: ["bx"],
  grid: ["ceil_div(n, bx * ROWS)"],
  arguments: [
    { name: "x", type: "int32", count: "n", access: "write" },
    { name: "n", type: "int32", value: "n" },
  ],
};

describe("from an empty daemon to a report", { skip }, () => {
  let warpfit, browser, page, device;
  const go = (name) => page.getByRole("navigation").getByRole("link", { name }).click();
  const trials = () => card(page, "All trials");
  const served = () => warpfit.json("query", "fill", "--device", device.key, "--size", "n=4096");

  function register(changes) {
    warpfit.write("fill.cl", source);
    const file = warpfit.write("kernel.json", JSON.stringify({ ...spec, ...changes }));
    return warpfit.run("register", file, "--server", warpfit.url);
  }

  async function start(kernel, sizes = "") {
    await go("Sweeps");
    await page.getByLabel("Kernel", { exact: true }).selectOption(kernel);
    await page.getByLabel("Device", { exact: true }).selectOption(device.key);
    await page.getByLabel("Strategy").selectOption("exhaustive");
    await page.getByLabel("Sizes").fill(sizes);
    await page.keyboard.press("Enter");
  }

  before(async () => {
    warpfit = new Warpfit();
    [browser] = await Promise.all([launch(), warpfit.serve()]);
    device = await warpfit.openclDevice();
    page = await watchedPage(browser, warpfit.url);
  });
  afterEach(() => assert.deepEqual(page.faults.splice(0), []));
  after(() => Promise.all([browser?.close(), warpfit.close()]));

  test("an empty daemon says how to begin, under a strict policy", async () => {
    const policy = (await page.goto(warpfit.url)).headers()["content-security-policy"];
    assert.match(policy, /^default-src 'none'; script-src 'sha256-/);
    assert.doesNotMatch(policy, /unsafe|\*/);
    await shows(page, `warpfit register kernels/stencil --server ${warpfit.url}`);
    await register();
    await shows(card(page, "Not swept yet"), "fill");
  });

  test("a sweep asks for the token until it is right, and runs to its end", async () => {
    await start("fill", "n=4096; n=512");
    await page.getByLabel("Token", { exact: true }).fill("wrong");
    await page.keyboard.press("Enter");
    await shows(page.getByRole("dialog"), "did not accept");
    await page.getByLabel("Token", { exact: true }).fill(warpfit.token);
    await page.keyboard.press("Enter");
    await card(page, "Ended").waitFor();
    assert.match(await card(page, "Ended").innerText(), /done/);
    await assertFitsANarrowWindow(page);
  });

  test("a wrong size is refused with the reason, and the token is not asked again", async () => {
    await start("fill", "m=5");
    await shows(page.getByRole("alert"), '"m"');
  });

  test("the overview leads by keyboard to a report of the config that is served", async () => {
    await go("Overview");
    await shows(page, "current");
    await assertFitsANarrowWindow(page);
    await page.getByRole("link", { name: "fill", exact: true }).press("Enter");
    const winner = card(page, "Result").getByRole("row", { name: "Winner" });
    for (const [name, value] of Object.entries((await served()).config)) {
      await shows(winner, `${name}=${value}`);
    }
    for (const chart of ["Heat map", "Best so far", "Time against threads per block"]) {
      await card(page, chart).locator("svg").waitFor();
    }
    await shows(card(page, "Which parameters matter"), "ROWS");
    await shows(card(page, "Use it"), "clEnqueueNDRangeKernel");
    await shows(card(page, "Across sizes"), "n=512");
    await assertFitsANarrowWindow(page);
  });

  test("the heat map's axes and the table's order and filter are kept in the address", async () => {
    await page.getByLabel("Across", { exact: true }).selectOption("note");
    await button(trials(), "bx").click();
    await button(trials(), "bx").click();
    await page.getByLabel("Filter").fill("ROWS<3 plain");
    await page.reload();
    await shows(trials(), "1 to 4 of 4");
    await shows(card(page, "Heat map"), "<i>slanted</i>");
    const bx = await trials().locator("tbody td:nth-child(6)").allTextContents();
    assert.deepEqual(bx, ["32", "32", "8", "8"]);
  });

  test("a compiler's log and a parameter's value stay text", async () => {
    await page.getByLabel("Filter").fill("slanted");
    await page.getByLabel("Status").selectOption("compile_failed");
    await shows(trials(), "1 to 2 of 2");
    await trials().getByRole("button", { name: "Details" }).first().press("Enter");
    await shows(trials().locator("pre"), markup);
    assert.equal(await page.locator("main img, tbody i:not(:empty)").count(), 0);
  });

  test("a pinned config is served until it is unpinned", async () => {
    const winner = (await served()).config;
    const config = { ...winner, bx: winner.bx === 8 ? 32 : 8 };
    await page.getByLabel("Status").selectOption("");
    await page.getByLabel("Filter").fill(`bx=${config.bx} ROWS=${config.ROWS} note=${config.note}`);
    await shows(trials(), "1 to 1 of 1");
    await trials().getByRole("button", { name: "Details" }).click();
    await button(page, "Pin for this size").click();
    await shows(card(page, "Pins"), `bx=${config.bx}`);
    assert.deepEqual((await served()).config, config);
    await button(page, "Unpin").click();
    await card(page, "Pins").waitFor({ state: "detached" });
    assert.deepEqual((await served()).config, winner);
  });

  test("a long sweep shows its progress, and can be cancelled", async () => {
    await register({
      name: "long",
      defines: { ROWS: [1], UNUSED: "range(5000)" },
      default: { ...spec.default, UNUSED: 0 },
    });
    await start("long");
    const running = page.getByRole("region", { name: /^Sweep \d+: long/ });
    await shows(running, "UNUSED=");
    await running.getByRole("progressbar").waitFor();
    await button(running, "Cancel").click();
    await shows(card(page, "Ended").getByRole("row", { name: "long" }), "cancelled");
    await card(page, "Ended").getByRole("link", { name: "long" }).click();
    await shows(card(page, "Can it be trusted?"), "No sweep has found a winner yet");
  });

  test("an unknown kernel or page is an error that helps", async () => {
    await page.goto(`${warpfit.url}/#/kernels/fil`);
    await shows(page.getByRole("alert"), 'did you mean "fill"');
    await page.goto(`${warpfit.url}/#/nowhere`);
    await shows(page, "There is no such page");
  });

  test("the terminal's report is the same from the store and through the daemon", async () => {
    const text = await warpfit.run("report", "fill");
    assert.match(text, /^winner .* ROWS=[12],bx=/m);
    assert.match(text, /^n=512 /m);
    assert.equal(await warpfit.run("report", "fill", "--server", warpfit.url), text);
    await assert.rejects(warpfit.run("report", "fill", "--size", "n=7"), { code: 2 });
  });

  test("a saved report opens with no daemon, and holds no private source", async () => {
    const [open, closed] = ["open.html", "closed.html"].map((name) => join(warpfit.home, name));
    await warpfit.run("report", "fill", "--html", open);
    await register({ private: true });
    await warpfit.run("report", "fill", "--html", closed, "--server", warpfit.url);
    assert.match(readFileSync(open, "utf8"), /trade_secret/);
    assert.doesNotMatch(readFileSync(closed, "utf8"), /trade_secret|get_global_id/);

    await warpfit.stopDaemon();
    const address = pathToFileURL(open).href;
    page = await watchedPage(browser, address);
    await page.goto(address);
    await card(page, "Heat map").locator("svg").waitFor();
    await shows(trials(), markup);
    await card(page, "Across sizes").getByRole("link", { name: "n=512" }).click();
    await shows(page.locator(".title p"), "n=512");
  });
});
