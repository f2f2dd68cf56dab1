// The view in which a document is labelled.

import { get, post, save } from "./api.js";
import { button, el, fill, goTo } from "./dom.js";
import { Draft } from "./draft.js";
import { find } from "./find.js";
import { act, stepping } from "./keys.js";
import { nameSlots, SLOT_KEYS } from "./slots.js";
import { refresh, state, tell } from "./state.js";
import { progress, runnerUp, slotRows, why } from "./template.js";
import { drawText, pointedAt, tokenOnNextLine } from "./text.js";

let root, parts;
let draft = null;
const unconfirmed = new Map(); // Drafts that the user has left for another document, by key.

export async function open(element, { key }) {
  root = element;
  parts = {
    title: el("div.title"),
    notice: el("div.notice"),
    finder: el("div.finder"),
    text: el("div.text", { dir: "auto" }),
    slots: el("div.scrolls"),
    progress: el("div.progress"),
    why: el("section.card.why", { onclick: openRule }),
  };
  if (key) present(await get(`documents/${key}`));
  else if (draft) await reload();
  else await advance();
  if (!state.targets.length) editSlots();
}

function layOut() {
  const actions = el(
    "div.actions",
    parts.finder,
    button("Skip", "s", () => act(skip)),
    button("Confirm", "↵", () => act(confirm), "primary"),
  );
  const heading = el(
    "div.title",
    el("h2", "Template"),
    button("Slots", "m", editSlots, "quiet"),
    el("span.hint", "F1"),
  );
  fill(
    root,
    el("section.card.document", parts.title, parts.notice, parts.text, actions),
    el("aside", el("section.card.template", heading, parts.slots, parts.progress), parts.why),
  );
}

function present(source, earlier, renamed) {
  if (draft?.touched && draft.key !== source?.key) unconfirmed.set(draft.key, draft);
  const another = draft?.key !== source?.key;
  draft = source && new Draft(source);
  if (!draft) {
    const advice = "Look over the rules, or export the labels and the model.";
    return fill(root, el("div.card.empty", el("h2", "No document is waiting"), el("p", advice)));
  }
  const left = unconfirmed.get(source.key);
  earlier ??= left?.touched && left.version === source.version ? left : null;
  if (earlier) draft.adopt(earlier, renamed);
  unconfirmed.delete(source.key);
  if (!root.contains(parts.text)) layOut();
  if (another) parts.text.scrollTop = 0;
  draw();
}

/** Fetch the document again, keeping the user's marks and the version that they rest on. */
async function reload(renamed) {
  const earlier = draft;
  present(await get(`documents/${earlier.key}`), earlier.touched ? earlier : null, renamed);
  if (earlier.touched && !renamed?.size) draft.version = earlier.version;
}

async function advance(passed = []) {
  present(await post("next", { passed }));
}

function draw() {
  const status = draft.answered ? "labelled" : draft.version ? "skipped" : null;
  fill(parts.title, el("h2", draft.id), status && el("span.badge", status));
  drawText(parts.text, draft);
  drawSide();
}

function drawSide() {
  const missing =
    draft.missing.length &&
    `Not in the text, so dropped if you confirm: ${draft.missing.join(", ")}.`;
  const newer =
    draft.revision < state.revision && !draft.answered && !draft.touched && state.targets.length;
  fill(parts.notice, missing || null);
  parts.title.querySelector("button")?.remove();
  if (newer) parts.title.append(button("Use the newer model", "n", () => act(reload), "quiet"));
  const focus = changing((mark) => draft.focus(mark));
  fill(
    parts.slots,
    slotRows(draft, { label, focus, remove: changing((mark) => draft.remove(mark)) }),
  );
  fill(parts.progress, progress());
  fill(parts.why, why(draft));
}

export function update() {
  if (!draft || !root.contains(parts.text)) return;
  drawSide();
  // New suggestions arrive unasked only on a blank page, so that nothing is confirmed unseen.
  const blank = (each) =>
    !each.marks.length && !each.selection && !each.touched && !parts.finder.firstChild;
  const waiting = draft;
  if (!blank(waiting) || waiting.revision >= state.revision) return;
  const arrive = (source) =>
    draft === waiting && blank(waiting) && getSelection().isCollapsed && present(source);
  get(`documents/${waiting.key}`).then(arrive, () => {});
}

/** Wrap a change to the draft, so that it is drawn. */
function changing(change) {
  return (...given) => {
    change(...given);
    draw();
  };
}

const label = changing((slot) => {
  const maybe = runnerUp(draft, slot);
  if (draft.place) draft.label(slot);
  else if (maybe) draft.focus(maybe);
  else tell("Select some text first.");
});

async function send(answer) {
  try {
    await save(`documents/${draft.key}`, answer);
  } catch (error) {
    if (!error.conflict) throw error;
    return showConflict(error);
  }
  // Undo brings the document back as it was, marks and all.
  unconfirmed.set(draft.key, draft);
  const answered = draft;
  draft = null;
  await advance().catch((error) => {
    draft = answered;
    throw error;
  });
  refresh();
}

async function showConflict(error) {
  const mine = draft;
  present(await get(`documents/${mine.key}`), mine);
  draft.swap();
  draw();
  tell(`${error.message} This is what is saved; u brings your marks back.`, "problem");
}

const confirm = () => (draft.slots.length ? send(draft.answer()) : editSlots());

const skip = () =>
  draft.answered ? advance([draft.key]) : send({ spans: null, version: draft.version });

function editSlots() {
  nameSlots().then((renamed) => renamed && act(() => (draft ? reload(renamed) : advance())));
}

function openRule({ target }) {
  const rule = target.closest("li")?.querySelector(".notation").textContent;
  if (rule) act(() => goTo("rules", { target: draft.guess.slot, rule }));
}

const move = changing(({ key, shiftKey }) => {
  const step = ["ArrowRight", "ArrowDown"].includes(key) ? 1 : -1;
  const { selection, tokens } = draft;
  if (!selection) return draft.moveTo(0, false);
  const edge = (step > 0 ? Math.max : Math.min)(selection.anchor, selection.head);
  const from = shiftKey ? selection.head : edge;
  const across = ["ArrowLeft", "ArrowRight"].includes(key);
  draft.moveTo(across ? from + step : tokenOnNextLine(parts.text, tokens, from, step), shiftKey);
});

document.addEventListener("mouseup", ({ target, button: pressed }) => {
  const place = draft && !pressed && parts?.text.isConnected && pointedAt(parts.text);
  if (!place || (place.start === place.end && target === parts.text)) return;
  if (place.start < place.end) draft.select(draft.tokens.touching(place));
  else if (target.mark) draft.focus(target.mark);
  else draft.select(draft.tokens.touching({ start: place.start, end: place.start + 1 }));
  getSelection().removeAllRanges();
  draw();
});

export function undo() {
  const undone = draft?.undo();
  if (undone) draw();
  return undone;
}

export function bindings() {
  const labelByKey = ({ key }) => {
    const slot = draft.slots[SLOT_KEYS.indexOf(key)];
    if (slot) label(slot);
  };
  const onDraft = [
    {
      keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"],
      shown: ["←", "→"],
      does: "move, with ⇧ extend",
      run: move,
      repeats: true,
    },
    { keys: ["/"], does: "type to select", run: () => find(parts.finder, draft, draw) },
    { keys: SLOT_KEYS, shown: ["1", "2", "…"], does: "label", run: labelByKey },
    stepping(
      "next, previous fill",
      changing((step) => draft.stepToMark(step)),
      false,
    ),
    { keys: ["x", "Delete", "Backspace"], does: "remove", run: changing(() => draft.remove()) },
    { keys: ["Escape"], run: changing(() => draft.select(null)) },
    { keys: ["Enter"], shown: ["↵"], does: "confirm", run: confirm },
    { keys: ["s"], does: "skip", run: skip },
    { keys: ["n"], run: () => reload() },
  ];
  const guarded = onDraft.map((binding) => ({
    ...binding,
    run: (event) => draft && binding.run(event),
  }));
  return [...guarded, { keys: ["m"], run: editSlots }];
}
