// The view that lists the rules of one slot or relation.

import { get } from "./api.js";
import { button, counted, el, fill, fragment, moveFocus } from "./dom.js";
import { editRule } from "./editor.js";
import { act, stepping } from "./keys.js";
import { refresh, state, tell } from "./state.js";
import { colourOf } from "./text.js";

let root, target, listing;
let revision = 0;

const names = () => state.targets.map(({ name }) => name);
const focused = () => document.activeElement.closest(".rule");

export async function open(element, detail) {
  root = element;
  target = [detail.target, target, names()[0]].find((name) => names().includes(name));
  if (target === undefined)
    return fill(
      root,
      el("div.card.empty", "There are no rules yet. Name a slot, and label a document."),
    );
  await draw(detail.rule);
}

async function draw(wanted) {
  revision = state.revision;
  listing = await get(`rules?${new URLSearchParams({ target })}`);
  const tab = (name) =>
    el(
      `button.tab.${colourOf(names(), name)}`,
      { onclick: () => act(() => choose(name)), ariaCurrent: String(name === target) },
      name,
    );
  const measured = listing.count ? `, each on its own in ${counted(listing.labelled, "labelled document")}` : "";
  const about = counted(listing.count, "rule") + measured;
  const heading = el(
    "div.title",
    el("h2", target),
    el("span.hint", about),
    button("Add a rule", "a", add, "quiet"),
  );
  const list = listing.html
    ? fragment(listing.html)
    : el("p.empty", "No rules yet. Label some documents, or add one.");
  fill(
    root,
    el("div.tabs", names().map(tab)),
    el("section.card.listing", heading, el("div.scrolls", list)),
  );
  const rules = [...root.querySelectorAll(".rule")];
  for (const rule of rules) {
    const toggle = button(rule.matches(".off") ? "Turn on" : "Turn off", "d", () => flip(rule));
    rule.lastChild.append(
      el(
        "span.actions",
        button("Edit", "e", () => edit(rule)),
        toggle,
      ),
    );
  }
  const found = rules.find(
    (rule) =>
      wanted && [rule.dataset.rule, rule.querySelector(".notation").textContent].includes(wanted),
  );
  if (found) found.open = true;
  (found ?? rules[0])?.firstChild.focus();
}

function choose(name) {
  target = name;
  return draw();
}

function change(title, old, proposed, fixed = false) {
  editRule({
    title,
    target,
    old,
    proposed,
    fixed,
    version: listing.version,
    roles: listing.arguments,
  }).then((saved) => {
    if (!saved) return;
    act(async () => {
      await refresh();
      await draw(saved.rule);
      tell("Saved. Training keeps your change.");
    });
  });
}

const add = () => target !== undefined && change("Add a rule", null, "");
const edit = (rule) =>
  rule && change(`Edit ${rule.dataset.name}`, rule.dataset.rule, rule.dataset.rule);
const remove = (rule) =>
  rule && change(`Remove ${rule.dataset.name}`, rule.dataset.rule, null, true);

function flip(rule) {
  if (!rule) return;
  const [text, off] = [rule.dataset.rule, rule.matches(".off")];
  change(
    `Turn ${off ? "on" : "off"} ${rule.dataset.name}`,
    text,
    off ? text.slice("off ".length) : `off ${text}`,
    true,
  );
}

export function update() {
  const idle = !document.querySelector("dialog") && !root.querySelector(".rule[open]");
  if (target !== undefined && idle && revision !== state.revision)
    act(() => draw(focused()?.dataset.rule));
}

export function bindings() {
  const turn = ({ key }) => {
    const all = names();
    return (
      all.length &&
      choose(all.at((all.indexOf(target) + (key === "ArrowRight" ? 1 : -1)) % all.length))
    );
  };
  return [
    {
      keys: ["ArrowLeft", "ArrowRight"],
      shown: ["←", "→"],
      does: state.kind === "templates" ? "slot" : "relation",
      run: turn,
    },
    stepping("next, previous", (step) => moveFocus(root, "summary", step)),
    { keys: [], shown: ["↵"], does: "examples" },
    { keys: ["e"], does: "edit", run: () => edit(focused()) },
    { keys: ["a"], does: "add", run: add },
    { keys: ["d"], does: "turn off or on", run: () => flip(focused()) },
    { keys: ["x", "Delete"], does: "remove", run: () => remove(focused()) },
  ];
}
