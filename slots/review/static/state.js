// What the server knows of the whole review, kept up to date, and messages to the user.

import { get } from "./api.js";

export const state = await get("state");
const listeners = [];
let asked = 0;

export const onChange = (listener) => listeners.push(listener);

export async function refresh() {
  const before = JSON.stringify(state);
  const mine = ++asked;
  const news = await get("state").catch(() => null);
  if (mine !== asked) return;
  Object.assign(state, news, { offline: !news });
  if (JSON.stringify(state) !== before) for (const listener of listeners) listener();
}

export async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, state.learning ? 300 : 1000);
}

let fading;

export function tell(message, kind = "news") {
  const toast = document.getElementById("toast");
  toast.textContent = message;
  toast.className = kind;
  clearTimeout(fading);
  fading = setTimeout(() => (toast.className = ""), kind === "news" ? 2500 : 9000);
}
