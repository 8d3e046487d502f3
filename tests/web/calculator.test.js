import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import {
  assertFitsANarrowWindow,
  card,
  isFirefox,
  launch,
  shows,
  skip,
  watchedPage,
} from "./browser.js";
import { Warpfit, root } from "./program.js";

const fixtures = join(root, "tests/fixtures/binary");

const fixture = (name) => readFileSync(join(fixtures, name), "utf8");

/** What ptxas printed for the kernel `plain`, with another name and other figures. */
function report(symbol, figures = "12 registers") {
  const log = fixture("ptxas.txt");
  return log
    .slice(log.lastIndexOf("ptxas info    : Compiling"))
    .replaceAll("plain", symbol)
    .replace("12 registers", figures);
}

describe("the calculator", { skip }, () => {
  let warpfit, browser, page;
  async function open(query = "") {
    await page.goto("about:blank");
    await page.goto(`${warpfit.url}/#/calculator${query}`);
  }
  const input = (name) => page.getByRole("textbox", { name });
  const showsBlocks = (blocks) =>
    card(page, "Result")
      .locator(".figure", { hasText: "Blocks per SM" })
      .getByText(String(blocks), { exact: true })
      .waitFor();

  const figure = (label) =>
    card(page, "Result").locator(".figure", { has: page.getByText(label, { exact: true }) });
  const target = () => page.getByLabel("Architecture or GPU");
  const paste = (text) => page.getByLabel("Paste a ptxas").fill(text);
  const choose = (path) => page.getByLabel("Drop a cubin").setInputFiles(path);
  const rows = () => page.getByRole("group", { name: "Kernels" }).locator("tbody tr");
  const showsRow = (index, text) => rows().nth(index).filter({ hasText: text }).waitFor();
  const cellsOf = (index) => rows().nth(index).locator("th, td").allInnerTexts();

  before(async () => {
    warpfit = new Warpfit();
    [browser] = await Promise.all([launch(), warpfit.serve()]);
    page = await watchedPage(browser, warpfit.url);
  });
  afterEach(() => assert.deepEqual(page.faults.splice(0), []));
  after(() => Promise.all([browser?.close(), warpfit.close()]));

  test("answers as one types, with advice and three curves", async () => {
    await open();
    await showsBlocks(3);
    await shows(card(page, "Advice"), "__launch_bounds__(256, 4)");
    for (const input of ["Threads", "Registers", "Shared memory"]) {
      await page
        .getByRole("img", { name: `Occupancy against ${input}` })
        .locator("svg")
        .waitFor();
    }
    await input("Registers").fill("32");
    await showsBlocks(8);
    await input("Registers").fill("72");
    await input("Threads per block").fill("1024");
    await showsBlocks(0);
    await shows(card(page, "Result"), "896");
    await assertFitsANarrowWindow(page);
  });

  test("restores its state from a link, and agrees with the command line", async () => {
    await open();
    await page.getByLabel("Architecture or GPU").selectOption("sm_86");
    await input("Static shared").fill("40000");
    const link = await page.evaluate(() => location.href);
    await page.goto("about:blank");
    await page.goto(link);
    const numbers = "--arch sm_86 --registers 72 --block 256 --static-shared 40000".split(" ");
    await showsBlocks((await warpfit.json("occupancy", ...numbers)).blocks_per_sm);
    assert.equal(await input("Static shared").inputValue(), "40000");
  });

  test("offers every architecture, and AMD's own inputs only for AMD", async () => {
    await open();
    await showsBlocks(3);
    const { architectures } = await (await fetch(`${warpfit.url}/v1/architectures`)).json();
    assert.deepEqual(
      await page.locator("optgroup[label=Architectures] option").allTextContents(),
      architectures.map(({ name }) => name),
    );
    assert.equal(await input("AGPRs").count(), 0);
    await page.getByLabel("Architecture or GPU").selectOption("gfx90a");
    await input("AGPRs").waitFor();
    await shows(card(page, "Result"), "Waves per SIMD");
  });

  test("says what is wrong with an input or a link", async () => {
    await open("?registers=-1");
    await shows(page.getByRole("alert"), "registers");
    await open("?target=<b>sm_1");
    await shows(page, 'no architecture or GPU called "<b>sm_1"');
  });

  test("reads a pasted log and a dropped binary, and refuses another file", async () => {
    await open();
    const listed = async (title, file) => {
      const { kernels } = await warpfit.json("occupancy", join(fixtures, file), "--block", "256");
      for (const { name } of kernels) await shows(card(page, `Kernels in ${title}`), name);
      assert.ok(kernels.length > 0);
    };
    await page.getByLabel("Paste a ptxas").fill(readFileSync(join(fixtures, "ptxas.txt"), "utf8"));
    await listed("the log", "ptxas.txt");

    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], "dropped.hsaco"));
        return transfer;
      },
      [...readFileSync(join(fixtures, "gfx90a.hsaco"))],
    );
    await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
    await listed("dropped.hsaco", "gfx90a.hsaco");
    await page.waitForURL(/arch=gfx90a/);

    await page.getByLabel("Drop a cubin").setInputFiles(warpfit.write("notes.bin", "\x00\x01"));
    await shows(card(page, "Read kernels").getByRole("alert"), "notes.bin: not a cubin");
  });

  test("reads 16x16, 64x64 and 48K as they are typed, and words figures as the command does", async () => {
    await open("?target=H100&registers=48&block=+");
    await input("Threads per block").pressSequentially("16x16");
    await input("Grid").pressSequentially("64x64");
    await shows(figure("Waves"), "a grid of 64x64");
    await shows(figure("Occupancy"), "62.5%");
    await input("Dynamic shared").pressSequentially("48K");
    await showsBlocks(4);
    const words = "--gpu h100 --registers 48 --block 256 --grid 4096 --dynamic-shared 49152";
    const { waves } = await warpfit.json("occupancy", ...words.split(" "));
    await shows(figure("Waves"), `the last holds ${waves.last_wave_blocks} of 528 blocks`);

    await input("Grid").fill("64y");
    await shows(card(page, "Kernel and launch"), "Grid: must be one to three");
    assert.equal(await card(page, "Result").count(), 0);
  });

  test("takes any spelling of a target from a link, and a GPU's own SM count", async () => {
    await open("?target=sm_90a&grid=100&sm_count=7&static_shared=100000");
    await shows(figure("Waves"), "on 7 SMs");
    assert.equal(await target().inputValue(), "sm_90a");
    assert.equal(await page.getByText("do not compile").count(), 0);
    await target().selectOption("H100");
    await shows(figure("Waves"), "on 132 SMs");
    await shows(card(page, "Result"), "100000 bytes of static shared memory do not compile");
    await open("?target=a100&grid=100&sm_count=7");
    await shows(figure("Waves"), "on 108 SMs");
    assert.equal(await target().inputValue(), "A100");
  });

  test("says that a log's block is assumed, and ranks at the one that is typed", async () => {
    await open();
    await paste(report("wide", "40 registers") + report("tiled", "16 registers, 49000 bytes smem"));
    await showsRow(0, "wide");
    assert.deepEqual((await cellsOf(1)).slice(1, 7), ["sm_90", "512*", "16", "49000", "0", "100%"]);
    await shows(card(page, "Kernels in the log"), "A log does not show launch bounds");
    await shows(figure("Block"), "assumed");
    await input("Threads per block").fill("32");
    await showsRow(0, /tiled.*6\.25%/);
    await page.getByRole("link", { name: "tiled" }).click();
    await shows(figure("Occupancy"), "6.25%");
    await assertFitsANarrowWindow(page);
  });

  test("shows nvlink's registers, the tools' warnings, and that a log is cut", async () => {
    await open();
    await paste(fixture("nvlink.txt") + report("late").split("Used")[0]);
    await showsRow(0, /caller.*255/);
    assert.equal((await cellsOf(0))[5], "?");
    await shows(card(page, "Kernels in the log"), ".minnctapersm will be ignored");
    await shows(card(page, "Kernels in the log"), "late on sm_90a: left out");
  });

  test("advises on a file's spills, AGPRs and cluster, and on what cannot launch", async () => {
    await open("?target=H100");
    await choose(join(fixtures, "sm_90a.cubin"));
    await page.getByRole("link", { name: "spills", exact: true }).click();
    await shows(card(page, "Advice"), "Each thread spills 80 bytes");
    await page.getByRole("link", { name: "clustered" }).click();
    await input("Grid").fill("101");
    await shows(card(page, "Advice"), "clusters of 2 do not divide");

    await open();
    await choose(join(fixtures, "agprs_generic.hsaco"));
    await page.getByRole("link", { name: "v12_a256" }).click();
    await shows(card(page, "Advice"), "At 244 AGPRs instead of 256");

    await open("?cluster=32");
    await shows(card(page, "Advice"), "It cannot launch");
    await open("?block=128&required_block=8x8");
    await shows(card(page, "Advice"), "At 8x8 threads");
  });

  test("keeps the named GPU for a file, and says if none of its code runs there", async () => {
    await open("?target=RTX+4090");
    await choose(join(fixtures, "zstd.fatbin"));
    await shows(card(page, "Result"), "compiled for sm_86");
    await shows(figure("Occupancy"), "RTX 4090");
    await target().selectOption("A100");
    await shows(card(page, "Result"), "compiled for sm_80");
    await target().selectOption("H100");
    await shows(page.getByRole("alert"), "none of the machine code runs on sm_90");
    await page.getByRole("link", { name: "Judge each kernel" }).click();
    await rows().nth(9).waitFor();
  });

  test("reaches every kernel of a large file, tells them apart, and restores the table", async () => {
    const padding = "N7cutlass4gemm6kernel13GemmUniversalE".repeat(4);
    const symbols = Array.from({ length: 1100 }, (_, i) => `_Z4gemmI${padding}Li${1000 + i}EEvv`);
    await open();
    await choose(warpfit.write("many.log", symbols.map((symbol) => report(symbol)).join("")));
    await page.getByRole("button", { name: "Next" }).click();
    await shows(page, "16 to 30 of 1,100");
    await showsRow(0, "...1015");
    await page.getByLabel("Find a kernel").fill(" 209");
    await page.getByRole("link", { name: "...2099" }).click();
    await shows(card(page, "Result"), "2099>");

    const other = await watchedPage(browser, warpfit.url);
    await other.goto(await page.evaluate(() => location.href));
    await shows(other.locator("tr[aria-current=true]"), "...2099");
    assert.equal(await other.getByLabel("Find a kernel").inputValue(), " 209");
    await other.close();
  });

  test("shows a rebuilt file's new figures, whatever was searched for before", async () => {
    const build = (figures) => warpfit.write("k.log", report("other") + report("k1", figures));
    await open();
    await choose(build("64 registers"));
    await showsBlocks(4);
    await page.getByLabel("Find a kernel").fill("absent");
    await shows(page.getByRole("alert"), 'no kernel\'s name contains "absent"');
    // A browser fires no event for the file that its field already holds.
    assert.equal(await page.getByLabel("Drop a cubin").inputValue(), "");
    await choose(build("128 registers"));
    await showsRow(0, /k1.*128/);
    await showsBlocks(2);
  });

  test("shows a refused paste's error in view, and no other kernel's answer", async () => {
    await open();
    await paste(fixture("ptxas.txt"));
    await card(page, "Result").waitFor();
    await paste("make: Nothing to be done for 'all'.");
    await shows(page.getByRole("alert"), "the log: not a cubin");
    const { y, height } = await page.getByRole("alert").boundingBox();
    assert.ok(y >= 0 && y + height <= page.viewportSize().height);
    assert.equal((await card(page, "Result").count()) + (await rows().count()), 0);
    await input("Registers").fill("32");
    await showsBlocks(8);
  });

  test("still explains a link's kernel when the daemon no longer has its file", async () => {
    await open("?file=0123&origin=a.out&name=k&arch=sm_80&registers=128&block=256");
    await shows(card(page, "Kernels in a.out"), "give it the file again");
    await showsBlocks(2);
  });

  test("follows the system's theme until one is chosen", async (t) => {
    if (isFirefox) return t.skip("Playwright cannot change the system's theme in Firefox");
    const isDark = () =>
      page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
    await page.emulateMedia({ colorScheme: "dark" });
    assert.equal(await isDark(), true);
    await page.getByLabel("Theme").selectOption("light");
    await page.reload();
    assert.equal(await isDark(), false);
  });

  test("says so when the daemon has gone", async () => {
    await open();
    await showsBlocks(3);
    await warpfit.stopDaemon();
    await input("Registers").fill("40");
    await shows(page.getByRole("alert"), "The daemon does not answer");
  });
});
