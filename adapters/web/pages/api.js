// The token lives in this origin's storage and is sent as a header. With no
// cookie, there is no session that another site could make the browser use.

const key = "footnote.token";

/** An error that the server explained. */
export class Refusal extends Error {
  /** @param {{status: number, error: string}} body */
  constructor(body) {
    super(body.error);
    this.status = body.status;
  }
}

// A page keeps the token that it started with, so that it never mixes two people's answers.
let token = localStorage.getItem(key);

export const hasToken = () => token !== null;

/** Reports whether another tab has signed in or out since. */
export const tokenChanged = () => token !== localStorage.getItem(key);

/** @param {string | null} next Null signs out. */
export function useToken(next) {
  token = next;
  if (next === null) {
    localStorage.removeItem(key);
    sessionStorage.clear();
  } else {
    localStorage.setItem(key, next);
  }
}

/** @typedef {{body?: unknown, signal?: AbortSignal, accept?: string}} Options */

/**
 * @param {string} route A method and a path, as in "GET me". Paths are relative, so that a proxy may add a prefix.
 * @param {Options} options
 */
export async function request(route, { body, signal, accept = "application/json" } = {}) {
  const [method, path = ""] = route.split(" ");
  const [type, content] = body instanceof Blob ? ["application/octet-stream", body] : ["application/json", JSON.stringify(body)];
  const headers = { Accept: accept, "Content-Type": type, Authorization: `Bearer ${token}` };
  const response = await fetch(path, { method, headers, signal, body: content }).catch((error) => {
    throw signal?.aborted ? error : new Error("The bot cannot be reached. Check that it is running, and try again.");
  });
  if (!response.ok) {
    const { status } = response;
    if (status === 401) {
      dispatchEvent(new Event("unknowntoken"));
    }
    throw new Refusal(await response.json().catch(() => ({ status, error: `The server answered with the status ${status}.` })));
  }
  return response;
}

/**
 * @template T
 * @param {string} route
 * @param {unknown} [body]
 * @returns {Promise<T>}
 */
export async function call(route, body) {
  return (await request(route, { body })).json();
}

/**
 * Yields each line of a streamed reply as it arrives.
 * @template T
 * @param {string} route
 * @param {Options} options
 * @returns {AsyncGenerator<T>}
 */
export async function* stream(route, options = {}) {
  const response = await request(route, { ...options, accept: "application/x-ndjson" });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines.filter(Boolean)) {
      const value = JSON.parse(line);
      if (value.status && value.error) {
        throw new Refusal(value);
      }
      yield value;
    }
  }
}
