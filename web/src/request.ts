// One HTTP request to the daemon.

/** The request got no answer at all. */
export class Unreachable extends Error {
  constructor(options?: ErrorOptions) {
    super("The daemon does not answer. Is `warpfit serve` still running?", options);
  }
}

export interface Request {
  method: string;
  /** Below /v1/. */
  path: string;
  token: string | null;
  body?: unknown;
  signal?: AbortSignal;
}

export async function send({ method, path, token, body, signal }: Request): Promise<Response> {
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const options: RequestInit = { method, headers, signal };
  if (body !== undefined) {
    headers.set("Content-Type", "application/json");
    options.body = JSON.stringify(body);
  }
  try {
    // Relative, so that the daemon may stand behind a proxy's path.
    return await fetch(`v1/${path}`, options);
  } catch (cause) {
    throw new Unreachable({ cause });
  }
}
