// The view in which patterns from relevant texts are kept for a slot, or rejected.

import { get, save } from "./api.js";
import { button, counted, el, fill, fragment, share } from "./dom.js";
import { act } from "./keys.js";
import { nameSlots, SLOT_KEYS } from "./slots.js";
import { refresh, state, tell } from "./state.js";
import { colourOf } from "./text.js";

let root, waiting;
const classes = new Map(); // For each slot, what a kept pattern's phrases must be.

const slots = () => state.targets.map(({ name }) => name);

export async function open(element) {
  root = element;
  if (!waiting) fill(root, el("div.card.empty", "Looking for patterns…"));
  await draw();
  if (!slots().length) editSlots();
}

async function draw() {
  waiting = await get("patterns");
  const [pattern, ...coming] = waiting.patterns;
  if (!pattern)
    return fill(
      root,
      el(
        "div.card.empty",
        el("h2", "No pattern is left"),
        el("p", "Those that you kept are among the rules."),
      ),
    );
  const about = `${pattern.relevant} of its ${counted(pattern.total, "use")} in relevant texts`;
  const row = ({ label, relevant, total }) =>
    el("li", el("span", label), el("span.hint", counted(total, "use")), share(relevant / total));
  fill(
    root,
    el(
      "section.card.document",
      el("div.title", el("h2", "What does this pattern pick out?"), el("span.hint", about)),
      el("div.subject", el("h1", pattern.label), fragment(waiting.rule)),
      el("div.scrolls.grows", fragment(waiting.examples)),
      el(
        "div.actions",
        button("Reject", "x", () => act(() => answer(null))),
      ),
    ),
    el(
      "aside",
      el(
        "section.card.template",
        el("div.title", el("h2", "Keep it for"), button("Slots", "m", editSlots, "quiet")),
        el("div.scrolls", slots().map(slotRow)),
      ),
      el(
        "section.card.why",
        el(
          "div.title",
          el("h2", "Coming up"),
          el("span.hint", `${counted(waiting.left, "pattern")} left`),
        ),
        el("ul.scrolls.coming", coming.map(row)),
      ),
    ),
  );
}

function slotRow(slot, number) {
  const kept = waiting.kept.filter((each) => each.slot === slot);
  if (!classes.has(slot)) classes.set(slot, kept.at(-1)?.classes.join(", ") ?? "");
  const input = el("input", {
    value: classes.get(slot),
    placeholder: "any class, or: person, name",
    ariaLabel: `Classes of ${slot}`,
    oninput: () => classes.set(slot, input.value),
    onkeydown: ({ key }) => {
      if (["Enter", "Escape"].includes(key)) input.blur();
    },
  });
  const name = el(
    "button.name",
    { onclick: () => act(() => answer(slot)), tabIndex: -1 },
    el("kbd.slot-key", SLOT_KEYS[number] ?? "·"),
    slot,
  );
  return el(
    `div.slot.${colourOf(slots(), slot)}`,
    name,
    input,
    el("span.hint", `${kept.length} kept`),
  );
}

async function answer(slot) {
  const label = waiting.patterns[0]?.label;
  if (!label || slot === undefined) return;
  try {
    await save("patterns", { label, slot, classes: classes.get(slot) });
  } catch (error) {
    if (!error.conflict) throw error;
    tell(error.message, "problem");
  }
  await draw();
  refresh();
}

function editSlots() {
  nameSlots().then((saved) => saved && act(draw));
}

export const bindings = () => [
  {
    keys: SLOT_KEYS,
    shown: ["1", "2", "…"],
    does: "keep for a slot",
    run: ({ key }) => answer(slots()[SLOT_KEYS.indexOf(key)]),
  },
  { keys: ["x", "Delete"], does: "reject", run: () => answer(null) },
  { keys: ["/"], does: "limit a slot to classes", run: () => root.querySelector("input")?.focus() },
  { keys: ["m"], run: editSlots },
];
