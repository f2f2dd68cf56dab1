// The keyboard. A binding is { keys, run } and, to be listed at the foot, { shown, does }.

import { el, fill } from "./dom.js";
import { tell } from "./state.js";

let bindings = () => [];
let busy = false;

/** Run one action at a time, so that a key never acts on something that is not yet shown. */
export async function act(action) {
  if (busy) return;
  try {
    const running = action();
    if (!(running instanceof Promise)) return;
    busy = document.body.ariaBusy = true;
    await running;
  } catch (error) {
    tell(error.message, "problem");
  }
  busy = document.body.ariaBusy = false;
}

export function bind(current) {
  bindings = current;
  const listed = bindings().filter((binding) => binding.does);
  const hint = ({ shown, keys, does }) =>
    el(
      "span",
      (shown ?? keys.slice(0, 1)).map((key) => el("kbd", key)),
      does,
    );
  fill(document.getElementById("keys"), listed.map(hint));
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing || target.closest("dialog, input, textarea")) return;
  if (["Enter", " "].includes(key) && target.closest("button, a, summary")) return;
  const control = event.ctrlKey || event.metaKey;
  if (event.altKey || (control && key !== "z")) return;
  const binding = bindings().find(({ keys }) => keys.includes(control ? "u" : key));
  if (!binding) return;
  event.preventDefault();
  // A key held down must not confirm documents unseen.
  if (!event.repeat || binding.repeats) act(() => binding.run(event));
});

// After a click on a button or a link, Enter must go back to the view.
document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  if (event.detail && !control?.closest("dialog")) control?.blur();
});

/** The usual keys for going down and up a list. */
export function stepping(does, step, arrows = true) {
  const [down, up] = arrows
    ? [
        ["j", "ArrowDown"],
        ["k", "ArrowUp"],
      ]
    : [["j"], ["k"]];
  const run = ({ key }) => step(down.includes(key) ? 1 : -1);
  return { keys: [...down, ...up], shown: ["j", "k"], does, run, repeats: true };
}
