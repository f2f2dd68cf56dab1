// Requests to the server, and the changes that this tab can take back.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.conflict = status === 409;
  }
}

async function request(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new Refusal("The server does not answer. Start rapier review again, then retry.");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal(error ?? "The server failed. Its terminal says why.", response.status);
}

export const get = async (path) => (await request(path)).json();

export const download = async (path) => (await request(path)).blob();

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

// Undo takes back this tab's changes, then those from before it opened: never another tab's.
const changes = await get("history");

export async function save(path, body) {
  changes.push((await post(path, body)).change);
}

/** Take back the last change. Return what it was, or null if there is none. */
export async function undo() {
  if (!changes.length) return null;
  try {
    const result = await post("undo", { change: changes.at(-1) });
    changes.pop();
    return result;
  } catch (error) {
    if (error.conflict) changes.pop();
    throw error;
  }
}
