// The web app on the results of a real GPU, from the store's fixture.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { card, launch, shows, skip, watchedPage } from "./browser.js";
import { Warpfit, build, root } from "./program.js";

describe("a stored GPU sweep", { skip }, () => {
  let warpfit, browser, page;

  before(async () => {
    warpfit = new Warpfit();
    warpfit.useStore("store-v1.db");
    [browser] = await Promise.all([launch(), warpfit.serve()]);
    page = await watchedPage(browser, warpfit.url);
  });
  afterEach(() => assert.deepEqual(page.faults.splice(0), []));
  after(() => Promise.all([browser?.close(), warpfit.close()]));

  test("has a profile that says what to tune", async () => {
    await page.goto(`${warpfit.url}/#/profiles`);
    await page.getByRole("button", { name: "Full name and shapes of advance" }).click();
    await shows(page, "advance(Particles)");
    await shows(page, "blocks of 8 threads leave 75%");
  });

  test("has the occupancy and the times that the terminal shows", async () => {
    const { best } = (await warpfit.json("report", "spmv")).analysis.series;
    await page.goto(`${warpfit.url}/#/kernels/spmv`);
    const winner = await card(page, "Result").getByRole("row", { name: "Winner" }).innerText();
    const [, time, interval] = /^winner +(\S+ us) +(\S+ us to \S+ us)/m.exec(
      await warpfit.run("report", "spmv"),
    );
    for (const text of [time, interval, `\t${best.resources.registers}\t`, best.text.occupancy]) {
      assert.ok(winner.replaceAll("µ", "u").includes(text), `${text} is not in ${winner}`);
    }
    assert.match(best.text.occupancy, /^\d+%$/);
  });

  test("turns stale on the open page when the driver changes", async () => {
    const setDriver = (version) =>
      warpfit.sql(
        "UPDATE devices SET info = json_set(info, '$.driver_version', ?) WHERE key LIKE 'cuda/%'",
        version,
      );
    await page.goto(warpfit.url);
    const row = page.getByRole("row", { name: "spmv" });
    await shows(row, "current");
    setDriver("999.1 (CUDA 14.0)");
    await shows(row, "stale");
    await row.getByRole("link", { name: "spmv" }).click();
    await shows(card(page, "Can it be trusted?"), /driver 580.178.04 .* now has 999.1/);
    setDriver("580.178.04 (CUDA 13.0)");
  });

  test("is joined by a profile whose kernels can be told apart, in the terminal's words", async () => {
    const shape = (each_us, grid, registers) =>
      `shape 10 ${10_000 * each_us} 0 ${grid} 1 1 256 1 1 ${registers} 0 0\n`;
    const elementwise = (functor) =>
      `_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_${functor.length}${functor}IfEESt5arrayIPcLm3EEEEviT0_T1_`;
    const records = [
      "device 0 sm_90 132 NVIDIA H100\n",
      `kernel _ZN5fluid4stepEPf\n${shape(100, 1056, 32)}${shape(90, 1056 * 2, 32)}${shape(80, 4, 32)}`,
      `kernel _ZN5solid4stepEPf\n${shape(100, 660 * 8, 48)}`,
      `kernel ${elementwise("CUDAFunctor_add")}\n${shape(9, 1056, 32)}`,
      `kernel ${elementwise("CUDAFunctor_mul")}\n${shape(8, 1056, 32)}`,
    ];
    const file = warpfit.write("1.launches", records.join(""));
    const { stderr } = await warpfit.runForBoth(
      "profile",
      "--",
      "sh",
      "-c",
      'cp "$0" "$WARPFIT_RECORDS"',
      file,
    );
    await page.goto(`${warpfit.url}/#/profiles`);
    await page.waitForURL(/profiles\/\d+$/);
    const rowOf = (name) =>
      page.getByRole("row").filter({ has: page.getByRole("rowheader", { name }) });
    for (const name of ["fluid::step", "solid::step", "[CUDAFunctor_add]", "[CUDAFunctor_mul]"]) {
      await rowOf(name).waitFor();
      assert.ok(stderr.includes(name), stderr);
    }
    assert.match(await rowOf("solid::step").innerText(), /62% \(registers\).*occupancy is 62%/s);
    assert.match(stderr, /62% \(registers\)/);
    assert.match(await rowOf("fluid::step").innerText(), /\t4 of 256.*its 4 blocks cannot fill/s);
    await rowOf("fluid::step").getByRole("button").click();
    await page.reload();
    await shows(page, "2112 of 256");
  });

  const standIn = join(build, "stand_in");
  test(
    "is joined by a kernel that `optimize` tuned, which has no spec to pin or compile",
    { skip: !existsSync(standIn) && "the stand-in driver needs CUDA's and CUPTI's headers" },
    async () => {
      const usual = warpfit.env;
      warpfit.env = { ...usual, CUDA_HOME: standIn, LD_LIBRARY_PATH: join(standIn, "lib") };
      const command = [
        join(build, "bin/stand_in_program"),
        join(root, "tests/optimize/stand_in/kernels.ptx"),
      ];
      const text = await warpfit.run(
        "optimize",
        "--",
        "sh",
        "-c",
        'echo 2 2 | "$@"',
        "sh",
        ...command,
      );
      warpfit.env = usual;
      await page.goto(warpfit.url);
      await page.getByRole("link", { name: /warpfit report (\S+)/.exec(text)[1] }).click();
      await shows(card(page, "Result"), "4.00×");
      await shows(card(page, "Use it"), "block_x=256 in place of 32");
      assert.doesNotMatch(
        await page.locator("main").innerText(),
        /#define|served|awkward|pin it|Sweep again|Applications get/,
      );
    },
  );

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
      await warpfit.run("import", warpfit.write("crowd.json", text));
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
