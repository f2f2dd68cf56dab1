// The view that asks about a relation model's extractions, one rule at a time.

import { get, save } from "./api.js";
import { button, el, fill, fragment } from "./dom.js";
import { act } from "./keys.js";
import { refresh, state, tell } from "./state.js";

let root, question;
let only = null; // The relation that the user wants to be asked about, if not any.

const relations = () => state.targets.filter((target) => target.arguments.length);

export function open(element) {
  root = element;
  if (!question) fill(root, el("div.card.empty", "Looking for what to ask…"));
  return draw();
}

async function draw() {
  question = await get(`question?${new URLSearchParams(only === null ? {} : { relation: only })}`);
  const list = el(
    "section.card.template",
    el("div.title", el("h2", "Ask about"), el("span.hint", "correct · errors")),
    el("div.scrolls.choices", [null, ...relations()].map(choice)),
  );
  if (!question) {
    const done = el(
      "div.card",
      el(
        "div.empty",
        el("h2", "No question is left"),
        el("p", "Choose another relation, or export the model."),
      ),
    );
    return fill(root, done, el("aside", list));
  }
  const reply = (label, key, verdict, kind) =>
    button(label, key, () => act(() => answer(verdict)), kind);
  fill(
    root,
    el(
      "section.card.document",
      el("div.title", el("h2", "Does the text say this?"), el("span.hint", question.id)),
      el(
        "div.scrolls.grows.question",
        el("p", fragment(question.sentence)),
        el("h1", question.type),
        fragment(question.arguments),
      ),
      el(
        "div.actions",
        reply("Ignore", "s", "ignore"),
        reply("No", "n", "error"),
        reply("Yes", "y", "correct", "primary"),
      ),
    ),
    el(
      "aside",
      list,
      el(
        "section.card.why",
        el("div.title", el("h2", "The rule in question"), el("span.hint", question.name)),
        fragment(question.rule),
      ),
    ),
  );
}

function choice(target) {
  const verdicts = (target ? [target] : relations()).flatMap((each) => each.verdicts);
  const count = (verdict) => verdicts.filter((each) => each === verdict).length;
  const name = target?.name ?? null;
  const properties = { onclick: () => act(() => choose(name)), ariaCurrent: String(name === only) };
  return el(
    "button.choice",
    properties,
    el("b", name ?? "Any relation"),
    el("span.hint", `${count("correct")} · ${count("error")}`),
  );
}

function choose(name) {
  only = name;
  return draw();
}

async function answer(verdict) {
  if (!question) return;
  try {
    await save("question", { key: question.key, version: question.version, verdict });
  } catch (error) {
    if (!error.conflict) throw error;
    tell(error.message, "problem");
  }
  await refresh();
  await draw();
}

function step({ key }) {
  const names = [null, ...relations().map(({ name }) => name)];
  return choose(names.at((names.indexOf(only) + (key === "ArrowDown" ? 1 : -1)) % names.length));
}

export const bindings = () => [
  { keys: ["y"], does: "yes", run: () => answer("correct") },
  { keys: ["n"], does: "no", run: () => answer("error") },
  { keys: ["s"], does: "ignore", run: () => answer("ignore") },
  { keys: ["ArrowUp", "ArrowDown"], shown: ["↑", "↓"], does: "relation", run: step },
];
