// The web app on the results of a real GPU, from the store's fixture.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { card, launch, shows, skip, watchedPage } from "./browser.js";
import { Warpfit, root } from "./program.js";

describe("a stored GPU sweep", { skip }, () => {
  let warpfit, store, browser, page;

  before(async () => {
    warpfit = new Warpfit();
    const fixture = readFileSync(join(root, "tests/fixtures/store/store-v1.db"));
    store = warpfit.write("store.db", fixture);
    [browser] = await Promise.all([launch(), warpfit.serve("--db", store)]);
    page = await watchedPage(browser, warpfit.url);
  });
  afterEach(() => assert.deepEqual(page.faults.splice(0), []));
  after(() => Promise.all([browser?.close(), warpfit.close()]));

  test("has a profile that says what to tune", async () => {
    await page.goto(`${warpfit.url}/#/profiles`);
    await shows(page, "advance(Particles)");
    await shows(page, "blocks of 8 threads leave 75%");
  });

  for (const [sort, direction, sign] of [
    ["time_us", "ascending", 1],
    ["-time_us", "descending", -1],
  ]) {
    test(`has its trials in ${direction} order of time`, async () => {
      const { trials } = (await (await fetch(`${warpfit.url}/v1/kernels/spmv/report`)).json())
        .analysis;
      const times = trials.columns.time_us.values;
      const expected = [...times.keys()].sort((i, j) => sign * (times[i] - times[j]));

      await page.goto(`${warpfit.url}/#/kernels/spmv?sort=${sort}`);
      const table = card(page, "All trials");
      await table.locator(`[aria-sort=${direction}]`).waitFor();
      const numbers = await table.locator("tbody tr > :nth-child(2)").allTextContents();
      assert.deepEqual(
        numbers.map((number) => number - 1),
        expected.slice(0, 20),
      );
    });
  }

  describe("beside an imported sweep of thousands", () => {
    before(async () => {
      const values = [...Array(2500).keys()];
      const row = (x) => ({ x, time: 1 + x / 1000, timestamp: new Date(1000 * x) });
      const cache = Object.fromEntries(values.map((x) => [x, row(x)]));
      const header = { device_name: "Card", kernel_name: "crowd", tune_params_keys: ["x"] };
      const text = JSON.stringify({ ...header, tune_params: { x: values }, cache });
      await warpfit.run("import", warpfit.write("crowd.json", text), "--db", store);
      await page.goto(`${warpfit.url}/#/kernels/crowd`);
    });

    test("whose heat map is filled", async () => {
      const squares = card(page, "Heat map").locator("[aria-label=cell]").first();
      const filled = await squares.evaluate((all) => {
        const widths = [...all.children].map((square) => square.getBBox().width);
        return widths.reduce((sum, width) => sum + width) / all.getBBox().width;
      });
      assert.ok(filled > 0.99, `its squares fill ${filled} of it`);
    });

    test("whose chart names the trial under the pointer", async () => {
      const chart = card(page, "Best so far");
      const cloud = chart.locator("[aria-label=line] path").first();
      await cloud.scrollIntoViewIfNeeded();
      const { x, y, width } = await cloud.boundingBox();
      // The times rise with the order, so the cloud's top right corner is its last trials.
      await page.mouse.move(x + width - 4, y + 4);
      const title = await chart.locator("circle title").textContent();
      assert.match(title, /^3\.\d+\sms\nx=24\d\d$/);
    });
  });
});
