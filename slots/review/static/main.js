// The frame of the page: which view is shown, the status line, and undo.
//
// A view's module exports `open(root, detail)`, which draws it, and `bindings()`. It may export
// `update()`, called when the state changes, and `undo()`, which is true if it took a step back.

import { undo } from "./api.js";
import { counted, el, fill } from "./dom.js";
import { act, bind } from "./keys.js";
import { onChange, poll, refresh, state, tell } from "./state.js";

const VIEWS = ["label", "questions", "patterns", "answers", "documents", "rules", "export"];
const names = VIEWS.filter((name) => [...state.views, "rules", "export"].includes(name));
const modules = await Promise.all(names.map((name) => import(`./${name}.js`)));
const keyOf = (name) => name[0].toUpperCase();

let view, current;

async function show(name, detail = {}) {
  const root = el(`div.view.${name}-view`);
  [view, current] = [modules[names.indexOf(name)], name];
  fill(document.getElementById("view"), root);
  history.replaceState(null, "", `#${name}`);
  drawViews();
  bind(() => [
    ...view.bindings(),
    { keys: ["u"], does: "undo", run: takeBack },
    ...names.map((other) => ({ keys: [keyOf(other)], run: () => show(other) })),
  ]);
  await view.open(root, detail);
}

async function takeBack() {
  if (view.undo?.()) return;
  const result = await undo();
  if (!result) return tell("There is nothing to undo.");
  await refresh();
  await show(result.document ? "label" : current, { key: result.document });
  tell(`Undid ${result.undone}.`);
}

function drawViews() {
  const link = (name) => {
    const onclick = (event) => {
      event.preventDefault();
      act(() => show(name));
    };
    const properties = { href: `#${name}`, onclick, ariaCurrent: String(name === current) };
    return el("a", properties, keyOf(name) + name.slice(1), el("kbd", `⇧${keyOf(name)}`));
  };
  fill(document.getElementById("views"), names.map(link));
}

function drawStatus() {
  const done =
    state.kind === "templates" ? `${state.labelled} labelled` : `${state.answered} answered`;
  const [kind, doing] = state.offline
    ? ["problem", "No server"]
    : state.learning
      ? ["working", "Learning"]
      : ["ready", "Up to date"];
  fill(
    document.getElementById("status"),
    el("span", el("b", state.name), ` · ${counted(state.documents, "document")} · ${done}`),
    el(`span.light.${kind}`, doing),
  );
}

document.title = `${state.name} · rapier review`;
document.addEventListener("show", ({ detail }) => detail.done(show(detail.view, detail)));
onChange(() => {
  drawStatus();
  view.update?.();
});
drawStatus();
const asked = location.hash.slice(1);
// Texts that are only marked relevant or not are there for their patterns.
const first = names.includes("patterns") && !state.labelled ? "patterns" : names[0];
await act(() => show(names.includes(asked) ? asked : first));
poll();
