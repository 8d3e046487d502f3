// Usage: node benchmarks/report/large_report.js
// How soon a report of 100,000 trials is usable in Chromium: from the daemon, and from a file.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "../../tests/web/browser.js";
import { Warpfit, build } from "../../tests/web/program.js";

const runs = 5;
/** A new window keeps two cores busy for a second, even while its page is blank. */
const windowStartMs = 2000;

/** The page's clock once `selector` has `count` matches that contain `text`, and they are painted. */
async function painted(page, selector, count, text = "") {
  const wait = async ([selector, count, text]) => {
    const has = ({ textContent }) => textContent.includes(text);
    do await new Promise(requestAnimationFrame);
    while ([...document.querySelectorAll(selector)].filter(has).length < count);
    await new Promise(setTimeout);
    return performance.now();
  };
  return page.evaluate(wait, [selector, count, text]);
}

/** The time from a change of the address to the table's showing it. */
async function change(page, query, selector, text) {
  const start = await page.evaluate((query) => {
    location.hash += query;
    return performance.now();
  }, query);
  return (await painted(page, selector, 1, text)) - start;
}

async function visit(browser, address, waitMs) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.waitForTimeout(waitMs);
  await page.goto(address, { waitUntil: "commit" });
  await painted(page, ".pager", 1, "of 100,000");
  const times = {
    "table and all four charts": await painted(page, ".chart svg", 4),
    sort: await change(page, "&sort=-registers", "[aria-sort=descending]"),
    filter: await change(page, "&filter=bx%3D28", ".pager", "of 10,000"),
  };
  await page.close();
  return times;
}

async function measure(browser, label, address, waitMs = windowStartMs) {
  const visits = [];
  for (let run = 0; run < runs; ++run) visits.push(await visit(browser, address, waitMs));
  for (const step of Object.keys(visits[0])) {
    const ms = visits.map((times) => Math.round(times[step])).sort((a, b) => a - b);
    console.log(`${label}, ${step}: median ${ms[runs >> 1]} ms (${ms[0]} to ${ms.at(-1)})`);
  }
}

const warpfit = new Warpfit();
const browser = await launch();
try {
  const [store, file] = ["large.db", "large.html"].map((name) => join(warpfit.home, name));
  execFileSync(join(build, "bin/report_large_store"), [store]);
  await warpfit.serve("--db", store);
  const served = `${warpfit.url}/#/kernels/large?series=2`;
  await measure(browser, "daemon", served);
  await measure(browser, "daemon, while the window starts", served, 0);
  await warpfit.run("report", "large", "--series", "2", "--db", store, "--html", file);
  await measure(browser, "file", `${pathToFileURL(file)}#/?series=2`);
} finally {
  await Promise.all([browser.close(), warpfit.close()]);
}
