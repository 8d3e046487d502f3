// The built warpfit program, with a home of its own.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";
import { promisify } from "node:util";

export const root = resolve(import.meta.dirname, "../..");
export const build = resolve(process.env.WARPFIT_BUILD ?? join(root, "build"));
export const program = join(build, "bin/warpfit");

export class Warpfit {
  home = mkdtempSync(join(tmpdir(), "warpfit web "));
  env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^WARPFIT_/.test(name))),
    XDG_DATA_HOME: join(this.home, "data"),
    XDG_CACHE_HOME: join(this.home, "cache"),
    XDG_CONFIG_HOME: join(this.home, "config"),
    WARPFIT_LOCK_DIR: join(this.home, "locks"),
    POCL_CACHE_DIR: join(root, ".cache/pocl"),
  };

  /** Resolves to `stdout` and `stderr`; rejects unless the exit status is 0. */
  runForBoth(...args) {
    const running = promisify(execFile)(program, args, { env: this.env, maxBuffer: 1 << 28 });
    running.child.stdin.end();
    return running;
  }

  async run(...args) {
    return (await this.runForBoth(...args)).stdout;
  }

  async json(command, ...args) {
    return JSON.parse(await this.run(command, "--json", ...args));
  }

  /** Starts the daemon on a free port, or on the one that it had before, and sets `url`. */
  async serve(...args) {
    const port = this.url ? new URL(this.url).port : "0";
    this.daemon = spawn(program, ["serve", "--port", port, ...args], { env: this.env });
    this.log = "";
    this.daemon.stderr.on("data", (text) => (this.log += text)).pipe(process.stderr);
    for await (const line of createInterface(this.daemon.stdout)) {
      this.url = line.split(" ").at(-1);
      return;
    }
    throw new Error("the daemon did not start");
  }

  get token() {
    return readFileSync(join(this.home, "data/warpfit/token"), "utf8").trim();
  }

  /** Calls a route under /v1 with the full token. */
  async call(method, path, body) {
    const headers = { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" };
    const options = { method, headers, body: body && JSON.stringify(body) };
    const response = await fetch(`${this.url}/v1/${path}`, options);
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.detail);
    return answer;
  }

  /** Runs a statement on the store, to arrange what real timing gives only by chance. */
  sql(statement, ...values) {
    const database = new DatabaseSync(join(this.home, "data/warpfit/warpfit.db"));
    try {
      database.exec("PRAGMA busy_timeout = 60000");
      return database.prepare(statement).all(...values);
    } finally {
      database.close();
    }
  }

  /** Starts from a copy of a store in tests/fixtures/store. */
  useStore(fixture) {
    const bytes = readFileSync(join(root, "tests/fixtures/store", fixture));
    this.write("data/warpfit/warpfit.db", bytes);
  }

  async openclDevice() {
    const { devices } = await this.call("GET", "devices");
    const device = devices.find(({ backend }) => backend === "opencl");
    if (!device) throw new Error("PoCL is among the dependencies, yet there is no OpenCL device");
    return device;
  }

  /** Writes a file inside the home, and returns its path. */
  write(name, text) {
    const path = join(this.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  }

  async stopDaemon() {
    this.daemon?.kill("SIGCONT");
    if (this.daemon?.kill()) await once(this.daemon, "exit");
  }

  async close() {
    await this.stopDaemon();
    rmSync(this.home, { recursive: true, force: true });
  }
}
