// What only a GPU shows, from a store that fixtures/store/record_gpu.py recorded on an H100.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { card, launch, shows, skip, visit, watchedPage } from "./browser.js";
import { Warpfit } from "./program.js";

const cuda = "cuda/sm_90/nvidia-h100-80gb-hbm3/132";
const oneLine = (text) => text.replaceAll(/\s+/g, " ").replaceAll("µ", "u");

describe("a store from an H100", { skip }, () => {
  let warpfit, browser, page;
  const open = (address) => visit(page, `${warpfit.url}/#/${address}`);
  const stencil = `kernels/stencil?device=${encodeURIComponent(cuda)}`;

  before(async () => {
    warpfit = new Warpfit();
    warpfit.useStore("h100.db");
    [browser] = await Promise.all([launch(), warpfit.serve()]);
    page = await watchedPage(browser, warpfit.url);
  });
  afterEach(() => assert.deepEqual(page.faults.splice(0), []));
  after(() => Promise.all([browser?.close(), warpfit.close()]));

  test("explains the winner by its counters, in the terminal's words", async () => {
    await open(stencil);
    const why = card(page, "Why it wins");
    assert.match(await why.getByRole("row", { name: "DRAM" }).innerText(), /80%\s+58%\s+55%/);
    const explanation = await why.locator("p").first().innerText();
    assert.match(explanation, /rises from 58% to 80%/);
    const printed = await warpfit.run("report", "stencil", "--device", cuda);
    assert.ok(oneLine(printed).includes(explanation), printed);
  });

  test("puts the winner above its rivals on the roofline", async () => {
    await open(stencil);
    const dots = card(page, "Roofline").locator("[aria-label=dot] > *");
    await dots.first().waitFor();
    const depths = await dots.evaluateAll((all) => all.map((dot) => dot.getBoundingClientRect().y));
    assert.equal(depths.length, 3);
    assert.equal(depths.at(-1), Math.min(...depths));
  });

  test("shows that the default has fewer registers, and spills", async () => {
    await open("kernels/spilling");
    const row = (name) => card(page, "Result").getByRole("row", { name }).innerText();
    assert.match(await row("Winner"), /\t56\t0 B\t56%/);
    assert.match(await row("Default"), /\t32\t408 B\t100%/);
    assert.equal(await card(page, "All trials").getByRole("cell", { name: "408 B" }).count(), 2);
  });

  test("sets two devices side by side, and warns that their timers differ", async () => {
    await open(stencil);
    const devices = card(page, "Across devices");
    const opencl = await devices.getByRole("row", { name: "(OpenCL)" }).innerText();
    assert.match(oneLine(opencl), /events.*bx=128.*55\.8 us \*.*1\.01× to 1\.02×/);
    await shows(card(page, "Comparison"), "only the order of their configs compares");
    await shows(card(page, "Comparison"), "4 configs timed on both");
  });

  test("has a program's profile", async () => {
    await open("profiles");
    const row = await page.getByRole("row", { name: "conduct" }).innerText();
    assert.match(oneLine(row), /15\.7% 20 128×128 of 16×16 20 0 B 100% \(warps\) 15\.5/);
  });
});
