// The queue's page, the token, and a daemon that goes away. Each test goes on from the one before.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { button, card, isFirefox, launch, shows, skip, visit, watchedPage } from "./browser.js";
import { Warpfit, program } from "./program.js";
import { register, sweep, tinyKernel } from "./tiny_kernel.js";

const endless = tinyKernel({
  name: "endless",
  defines: { UNUSED: "range(50000)" },
  default: { bx: 8, UNUSED: 0 },
});

describe("the queue", { skip }, () => {
  let warpfit, browser, page, device, holder;
  const open = (address) => visit(page, `${warpfit.url}/#/${address}`);
  const form = () => card(page, "Start a sweep");
  const running = () => page.getByRole("region", { name: /^Sweep \d+/ });
  const sweepsIn = async (state) =>
    (await warpfit.call("GET", `sweeps?limit=1000&state=${state}`)).sweeps;
  const storedToken = () => page.evaluate(() => sessionStorage.getItem("warpfit-token"));

  async function typeToken(token) {
    await page.getByLabel("Token", { exact: true }).fill(token);
    await page.keyboard.press("Enter");
  }

  /** As a person makes it: the page has time to change between the two clicks. */
  async function doubleClick(target, between) {
    if (isFirefox) {
      // WebDriver BiDi takes no click count, so the clicks must really follow each other at once.
      await target.dblclick();
      await between();
      return page.waitForTimeout(500);
    }
    await target.hover();
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      await (clickCount === 1 ? between() : page.waitForTimeout(500));
    }
  }

  /** A frozen `tune` keeps the device, so that the daemon's sweeps stay under way and cost nothing. */
  async function holdDevice() {
    warpfit.write("fill.cl", endless.files["fill.cl"]);
    const spec = warpfit.write("kernel.json", JSON.stringify(endless.spec));
    const options = ["--device", device, "--exhaustive", "--db", join(warpfit.home, "other.db")];
    holder = spawn(program, ["tune", spec, ...options], { env: warpfit.env });
    let said = "";
    while (!said.includes("searching")) said += await once(holder.stderr, "data");
    holder.kill("SIGSTOP");
  }

  before(async () => {
    warpfit = new Warpfit();
    [browser] = await Promise.all([launch(), warpfit.serve()]);
    device = (await warpfit.openclDevice()).key;
    page = await watchedPage(browser, warpfit.url);
  });
  afterEach(() => assert.deepEqual(page.faults.splice(0), []));
  after(() => {
    holder?.kill("SIGKILL");
    return Promise.all([browser?.close(), warpfit.close()]);
  });

  test("an empty daemon shows its first sweep fail, and the link says why", async () => {
    await open("");
    await shows(page, "No kernels yet");
    await sweep(warpfit, { upload: tinyKernel({ name: "broken" }, "not_declared;"), device });
    await shows(card(page, "Ended"), "not_declared");
    await open("sweeps");
    await card(page, "Ended").getByRole("link", { name: "broken" }).click();
    await page.waitForURL(/sweeps\/1$/);
    await shows(card(page, "Sweep 1: broken"), "not_declared");
  });

  test("the time left counts every size", async () => {
    await open("sweeps");
    const order = {
      upload: endless,
      device,
      sizes: ["n=64..1024"],
      strategy: "exhaustive",
      time_s: 300,
    };
    const { id } = await warpfit.call("POST", "sweeps", order);
    await shows(running().locator(".figure", { hasText: "Time left" }), /^[345] min$/);
    await warpfit.call("DELETE", `sweeps/${id}`);
    await shows(card(page, "Ended"), "cancelled");
    await holdDevice();
  });

  test("the form follows the kernels, and never sweeps another than its link names", async () => {
    await open("sweeps?kernel=fill");
    await shows(form().getByRole("alert"), 'No kernel called "fill"');
    assert.ok(await button(form(), "Start").isDisabled());
    await register(warpfit, tinyKernel());
    await form().getByRole("alert").waitFor({ state: "detached" });
    assert.equal(await page.getByLabel("Kernel", { exact: true }).inputValue(), "fill");
  });

  test("the token's dialog is right about the file and about each token", async () => {
    const folder = join(warpfit.env.XDG_DATA_HOME, "warpfit");
    assert.ok(warpfit.log.includes(`its token is in ${join(folder, "token")}\n`));
    await button(form(), "Start").click();
    await shows(page.getByRole("dialog"), "$XDG_DATA_HOME");
    await button(page.getByRole("dialog"), "Cancel").click();
    assert.equal(
      await form().getByRole("alert").innerText(),
      "This needs the daemon's token, and none was given.",
    );

    const readOnly = readFileSync(join(folder, "read-token"), "utf8").trim();
    await page.evaluate((token) => sessionStorage.setItem("warpfit-token", token), readOnly);
    await button(form(), "Start").click();
    await shows(page.getByRole("dialog"), "That is the read-only token");
    await typeToken("mistyped");
    await shows(page.getByRole("dialog"), "did not accept");
    await button(page.getByRole("dialog"), "Cancel").click();
    assert.equal(await storedToken(), readOnly);
  });

  test("a cancelled sweep is resumed by its button", async () => {
    await button(card(page, "Ended"), "Resume").click();
    await typeToken(warpfit.token);
    await shows(running(), "3 sizes");
    const [[resumed], [cancelled]] = [await sweepsIn("running"), await sweepsIn("cancelled")];
    assert.deepEqual([resumed.kernel, resumed.request], ["endless", cancelled.request]);
    assert.equal(await storedToken(), warpfit.token);
  });

  test("a double-click queues one sweep, of a range, and of every config despite a budget", async () => {
    await open("sweeps?kernel=fill&budget=2&time=5");
    await page.getByLabel("Strategy").selectOption("exhaustive");
    await page.getByLabel("Sizes").fill("n=1e3..1e5");
    await doubleClick(button(form(), "Start"), () => shows(card(page, "Waiting"), "5 sizes"));
    const queued = await sweepsIn("queued");
    assert.deepEqual(
      queued.map(({ request }) => [request.budget, request.time_s]),
      [[null, null]],
    );
  });

  test("the running sweep stays above a long queue, whose older pages can be reached", async () => {
    for (let i = 0; i < 101; ++i) await warpfit.call("POST", "sweeps", { kernel: "fill", device });
    const link = (name) => card(page, "Waiting").getByRole("link", { name, exact: true });
    await link("Sweep 105").waitFor();
    await shows(running(), "endless");
    await link("Older").click();
    await link("Sweep 80").waitFor();
    await link("Latest").click();
    await link("Sweep 105").waitFor();
  });

  test("a double-click cancels one sweep, though the next moves under the pointer", async () => {
    const first = card(page, "Waiting").getByRole("link", { name: "Sweep 105" });
    await doubleClick(button(card(page, "Waiting"), "Cancel").first(), () =>
      first.waitFor({ state: "detached" }),
    );
    assert.equal((await sweepsIn("queued")).length, 101);
  });

  test("a frozen daemon does not look alive", async () => {
    warpfit.daemon.kill("SIGSTOP");
    await shows(page.getByRole("alert"), "The daemon does not answer");
    warpfit.daemon.kill("SIGCONT");
    await page.getByRole("alert").waitFor({ state: "detached" });
  });

  test("after a restart the errors go, the page catches up, and a sweep keeps its start", async () => {
    const [before] = await sweepsIn("running");
    await warpfit.stopDaemon();
    await button(form(), "Start").click();
    await page.getByRole("link", { name: "Overview" }).click();
    await shows(page.getByRole("alert"), "The daemon does not answer");
    await warpfit.serve();
    await shows(card(page, "Not swept yet"), "fill");
    assert.equal(await page.getByRole("alert").count(), 0);
    await page.getByRole("link", { name: "Sweeps" }).click();
    await shows(running(), "endless");
    assert.equal((await sweepsIn("running"))[0].started_at, before.started_at);
  });

  test("a private daemon asks once, and follows changes when it has the read-only token", async () => {
    await warpfit.stopDaemon();
    await warpfit.serve("--private");
    page = await watchedPage(browser, warpfit.url);
    await open("");
    await button(page.getByRole("dialog"), "Cancel").click();
    await button(page.getByRole("alert"), "Try again").click();
    await typeToken(readFileSync(join(warpfit.env.XDG_DATA_HOME, "warpfit/read-token"), "utf8"));
    await shows(card(page, "Not swept yet"), "fill");
    await register(warpfit, tinyKernel({ name: "newcomer" }, "if (i < n) x[i] = 3;"));
    await shows(card(page, "Not swept yet"), "newcomer");
  });
});
