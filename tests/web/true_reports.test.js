// What the overview and a report say as a kernel is pinned, edited and swept again. Each test goes
// on from the one before, and most change the daemon under a page that stays open.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import {
  assertInView,
  button,
  card,
  launch,
  shows,
  signIn,
  skip,
  visit,
  watchedPage,
} from "./browser.js";
import { Warpfit } from "./program.js";
import { register, sweep, tinyKernel } from "./tiny_kernel.js";

describe("reports", { skip }, () => {
  let warpfit, browser, page, device, firstSweep;
  const open = (address) => visit(page, `${warpfit.url}/#/${address}`);
  const row = (part, name) => part.getByRole("row", { name });
  const trials = () => card(page, "All trials");
  const pin = (bx, query = "") =>
    warpfit.call("PUT", `kernels/fill/pin${query}`, { config: { bx } });
  const servedBx = async () => (await warpfit.json("query", "fill")).config.bx;

  /**
   * Replaces the times of a size's latest series. `times` has the low end, the median and the high
   * end for each bx; bx=32 wins, and `tied` ties with it.
   */
  function setTimes(n, times, tied) {
    const [{ id }] = warpfit.sql("SELECT max(id) AS id FROM series WHERE size = ?", `n=${n}`);
    for (const [bx, interval] of Object.entries(times)) {
      warpfit.sql(
        `UPDATE trials SET low_us = ?, time_us = ?, high_us = ?, samples = 9, status = 'ok',
         finalist = 1, tied = ? WHERE series = ? AND config ->> 'bx' = ?`,
        ...[...interval, Number(Number(bx) === tied), id, Number(bx)],
      );
    }
    warpfit.sql(`UPDATE verdicts SET winner = '{"bx":32}' WHERE series = ?`, id);
    warpfit.sql("UPDATE kernels SET revision = revision + 1");
  }
  const clearTimes = { 8: [1900, 2000, 2100], 16: [190, 200, 210], 32: [95, 100, 105] };

  before(async () => {
    warpfit = new Warpfit();
    [browser] = await Promise.all([launch(), warpfit.serve()]);
    device = (await warpfit.openclDevice()).key;
    await register(warpfit, tinyKernel());
    firstSweep = await sweep(warpfit, { kernel: "fill", device, sizes: ["n=64..1024"] });
    for (const n of [64, 256, 1024]) setTimes(n, clearTimes);
    page = await watchedPage(browser, warpfit.url);
    await signIn(page, warpfit);
  });
  afterEach(() => assert.deepEqual(page.faults.splice(0), []));
  after(() => Promise.all([browser?.close(), warpfit.close()]));

  test("a link keeps its series and its opened trial", async () => {
    await open("kernels/fill");
    await page.waitForURL(/series=\d+/);
    await button(trials(), "Details of trial 1").click();
    await visit(page, await page.evaluate(() => location.href));
    await shows(trials(), "95% interval 1.90 ms to 2.10 ms");
    await shows(page.locator(".title p"), "n=256");
  });

  test("the filter knows units and `==`, and refuses what is no number", async () => {
    for (const [filter, count] of [
      ["time_us<1ms", 2],
      ["time > 0.15 ms bx==16", 1],
      ["spill_bytes=0", 3],
    ]) {
      await page.getByLabel("Filter").fill(filter);
      await shows(trials(), `1 to ${count} of ${count}`);
    }
    await page.getByLabel("Filter").fill("time_us<1parsec");
    await shows(trials().getByRole("alert"), '"1parsec" is none');
    await open("kernels/fill?status=crashed");
    await shows(trials(), "1 to 3 of 3");
  });

  test("the pin that is served comes first, and pins show wherever the winner does", async () => {
    await pin(16, "?size=n=256");
    await pin(8);
    await shows(row(card(page, "Pins"), "all sizes"), "The pin for this size comes first");
    assert.match(
      await card(page, "Pins").locator("tbody tr").first().innerText(),
      /this size.*bx=16.*\sserved/s,
    );
    await shows(card(page, "Result"), "Applications get bx=16. It is pinned.");
    await shows(row(card(page, "Across sizes"), "n=64"), "pinned");
    await shows(trials(), "pinned");
    await open("");
    await shows(row(page, "fill"), "pinned");
  });

  test("an open report sees pins end", async () => {
    await open("kernels/fill");
    await card(page, "Pins").waitFor();
    await warpfit.call("DELETE", "kernels/fill/pin");
    await warpfit.call("DELETE", "kernels/fill/pin?size=n=256");
    await shows(card(page, "Result"), "Applications get the winner.");
    assert.equal(await card(page, "Pins").count(), 0);
  });

  test("a winner and a pin that a new constraint excludes are not said to be served", async () => {
    await pin(32);
    await register(warpfit, tinyKernel({ constraints: ["bx < 32"] }));
    assert.equal(await servedBx(), 16);
    const why = /Applications get bx=16\. The spec now rules out the sweep's winner: .*bx < 32/;
    await shows(card(page, "Result"), why);
    await shows(row(card(page, "Result"), "Former winner"), "bx=32");
    await shows(row(card(page, "Result"), "Served"), "bx=16");
    await shows(card(page, "Pins"), /not served.*bx < 32/);
    await shows(card(page, "Use it"), "local[] = {16, 1, 1}");
    assert.match(await warpfit.run("report", "fill"), why);
    await open("");
    await shows(row(page, "fill"), "winner not served");
    await shows(row(page, "fill"), "10.00×");
    await warpfit.call("DELETE", "kernels/fill/pin");
    await register(warpfit, tinyKernel());
    await shows(row(page, "fill"), "20.00×");
  });

  test("a tie is called one everywhere, and a slower winner is explained", async () => {
    const noisy = { 8: [90, 151, 200], 16: [300, 310, 320], 32: [80, 100, 160] };
    for (const n of [64, 256, 1024]) setTimes(n, noisy, 8);
    await shows(row(page, "fill"), "a tie");
    assert.equal(await row(page, "fill").locator(".bar").count(), 0);
    await open("kernels/fill");
    await shows(row(card(page, "Across sizes"), "n=64"), "a tie");
    assert.doesNotMatch(await page.locator("main").innerText(), /1\.51|winner there/);
    assert.doesNotMatch(await warpfit.run("report", "fill"), /1\.51|WINNER THERE/);

    setTimes(256, { 8: [80, 98, 160] }, 8);
    const why =
      /bx=8 took less time \(98\.0 .s\), but not clearly less\. The earlier winner was kept/;
    await shows(card(page, "Result"), why);
    assert.match(await warpfit.run("report", "fill"), why);
  });

  test("after an edit, an open report says so and leads to the new version", async () => {
    await register(warpfit, tinyKernel({}, "if (i < n) x[i] = 2 * i;"));
    await shows(page.getByRole("status"), "The kernel has changed since");
    await sweep(warpfit, { kernel: "fill", device, sizes: ["n=256"] });
    await page.getByRole("link", { name: "Go to the current version" }).click();
    await shows(card(page, "Result"), "Applications get the winner.");
  });

  test("a comparison has its uncertainty", async () => {
    setTimes(256, { 8: [90, 151, 200], 16: [300, 310, 320], 32: [80, 120, 160] }, 8);
    await shows(card(page, "Comparison"), "The two winners tie");
    setTimes(256, { 32: [20, 25, 40] }, 8);
    await shows(
      card(page, "Comparison"),
      /\(current\) is 4\.00× as fast as .*\(2\.00× to 8\.00×\)/,
    );
    await shows(card(page, "Result"), /The winner is 4\.00. faster than that of version/);
  });

  test("the overview keeps the sizes that an edit left stale", async () => {
    await open("");
    await shows(row(page, "fill"), "stale: 2 of 3");
    assert.deepEqual(await row(page, "fill").locator(".chips a").allTextContents(), [
      "n=64 (stale)",
      "n=256",
      "n=1024 (stale)",
    ]);
  });

  test("an ended sweep's links open its own version and sizes", async () => {
    await open("sweeps");
    const ended = card(page, "Ended").locator("tbody tr").last();
    await ended.getByRole("link", { name: "fill" }).click();
    await shows(page.getByRole("status"), "The kernel has changed since");
    await shows(page.locator(".title p"), "n=64");
    await open(`sweeps/${firstSweep.id}`);
    await page.getByRole("link", { name: "Report at n=256" }).click();
    await shows(page.getByRole("status"), "The kernel has changed since");
    await shows(page.locator(".title p"), "n=256");
  });

  test("the link of a sweep under way opens its own series", async () => {
    const { id } = await sweep(warpfit, { kernel: "fill", device, cache: "cold" });
    await sweep(warpfit, { kernel: "fill", device });
    await open(`kernels/fill?sweep=${id}&size=n%3D256`);
    await shows(card(page, "Can it be trusted?"), "The cache was flushed");
  });

  test("who registered and swept is shown as text, and a draft is called one", async () => {
    const { spec, files } = tinyKernel({ name: "shared" });
    warpfit.write("shared/fill.cl", files["fill.cl"]);
    const path = warpfit.write("shared/kernel.json", JSON.stringify(spec));
    const where = ["--server", warpfit.url, "--device", device];
    await warpfit.run("tune", path, ...where, "--draft", "--note", "<b>a trial</b>");
    await open("sweeps");
    await shows(row(card(page, "Ended"), "shared"), /a draft by .*@.*: <b>a trial<\/b>/);
    await open("kernels/shared");
    await shows(page.getByRole("status"), "This is a draft");
    await shows(row(card(page, "History"), "won"), "<b>a trial</b>");
    await shows(row(card(page, "History"), "drafted"), "<b>a trial</b>");
  });

  test("an imported GPU is offered as a device, and labelled", async () => {
    const cache = { 8: { bx: 8, time: 2 }, 16: { bx: 16, time: 1 } };
    const header = { device_name: "Far Card", kernel_name: "fill", tune_params_keys: ["bx"] };
    const text = JSON.stringify({ ...header, tune_params: { bx: [8, 16] }, cache });
    await open("kernels/fill");
    await warpfit.run("import", warpfit.write("far.json", text));
    await shows(card(page, "Across devices and versions"), "imported from far.json");
    const choice = page.getByLabel("Device", { exact: true });
    await choice.selectOption(await choice.getByText(/far.card/i).getAttribute("value"));
    await shows(card(page, "Can it be trusted?"), "Imported from far.json");
    assert.doesNotMatch(await page.locator("main").innerText(), /has changed since/);
  });

  describe("of a kernel with a long name and ten parameters, which never writes", () => {
    const name = "a_kernel_with_a_name_that_is_far_longer_than_any_column".repeat(2).slice(0, 100);

    before(async () => {
      const values = Object.fromEntries(
        [..."abcdefgh"].map((letter) => [`a_long_parameter_${letter}`, 1]),
      );
      const lists = Object.fromEntries(Object.keys(values).map((each) => [each, [1]]));
      const parameters = { bx: [8], ...lists, scale: [0.5, "ONE"] };
      const upload = tinyKernel(
        { name, parameters, default: { bx: 8, ...values, scale: 0.5 } },
        "",
      );
      // JSON.stringify() would write 1.0 as 1.
      upload.spec = JSON.stringify(upload.spec).replace('"ONE"', "1.0");
      await sweep(warpfit, { upload, device, counters: true });
      await page.setViewportSize({ width: 1280, height: 800 });
    });

    test("the sweep's notes reach the overview and the report", async () => {
      await open("");
      await shows(row(page, name), "unchecked");
      await page.getByRole("link", { name }).click();
      const trust = card(page, "Can it be trusted?");
      await shows(trust, "never writes to x");
      await shows(trust, "Hardware counters were not read");
      assert.doesNotMatch(await trust.innerText(), /gave the reference output/);
    });

    test("a value of 1.0 can be pinned", async () => {
      await button(trials(), "Details of trial 2").click();
      await button(trials(), "Pin for this size").click();
      await shows(card(page, "Pins"), "served");
      assert.match(await warpfit.run("query", name), /scale=1\.0/);
    });

    test("time, status and state stay in view at 1280 pixels", async () => {
      await assertInView(trials().getByRole("columnheader", { name: "Status" }));
      await assertInView(trials().getByRole("columnheader", { name: "Time" }));
      for (const view of ["", "sweeps"]) {
        await open(view);
        await assertInView(row(page, name).locator(".badge").first());
      }
    });
  });
});
