// Drawing a draft's text with its marks, and going between the screen and offsets.
//
// The element holds the text and nothing else, since slots' names are drawn by the style sheet.

import { el, fill } from "./dom.js";

export const colourOf = (slots, slot) => `c${slots.indexOf(slot) % 10}`;

export function drawText(root, draft) {
  const { text, marks, place } = draft;
  const edges = [...marks, place].filter(Boolean).flatMap((span) => [span.start, span.end]);
  const cuts = [...new Set([0, text.length, ...edges])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, at) => {
    const start = cuts[at];
    const covering = marks.filter((mark) => mark.start <= start && end <= mark.end);
    const mark = covering.at(-1);
    const piece = el(
      mark ? `mark.${colourOf(draft.slots, mark.slot)}` : "span",
      text.slice(start, end),
    );
    const ending = covering.filter((each) => each.end === end);
    if (ending.length) piece.dataset.slot = ending.map((each) => each.slot).join(" + ");
    piece.classList.toggle("suggested", Boolean(mark?.suggested));
    piece.classList.toggle("selected", Boolean(place) && place.start <= start && end <= place.end);
    return Object.assign(piece, { offset: start, mark });
  });
  fill(root, pieces);
  const head = draft.selection && draft.tokens.all[draft.selection.head];
  if (head) reveal(root, boxOf(root, head));
}

function reveal(root, box) {
  const frame = root.getBoundingClientRect();
  root.scrollTop +=
    Math.min(0, box.top - frame.top - 40) + Math.max(0, box.bottom - frame.bottom + 40);
}

function boxOf(root, { start }) {
  const piece = [...root.children].findLast((each) => each.offset <= start);
  const range = new Range();
  range.setStart(piece.firstChild, start - piece.offset);
  range.setEnd(piece.firstChild, start - piece.offset + 1);
  return range.getBoundingClientRect();
}

/** Return the token that stands below (1) or above (-1) another on the screen. */
export function tokenOnNextLine(root, tokens, from, step) {
  const origin = boxOf(root, tokens.all[from]);
  let best = null;
  for (let at = from + step; tokens.all[at]; at += step) {
    const box = boxOf(root, tokens.all[at]);
    if (Math.abs(box.top - origin.top) < origin.height / 2) continue;
    if (best && Math.abs(box.top - best.top) > origin.height / 2) break;
    const distance = Math.abs(box.left - origin.left);
    if (!best || distance < best.distance) best = { at, distance, top: box.top };
  }
  return best?.at ?? from;
}

/** Return the characters that the mouse has selected in the text, or null. */
export function pointedAt(root) {
  const selection = getSelection();
  if (!selection.rangeCount || !root.contains(selection.anchorNode)) return null;
  const offsetOf = (node, offset) => {
    const range = new Range();
    range.selectNodeContents(root);
    const side = range.comparePoint(node, offset);
    if (side < 0) return 0;
    if (side === 0) range.setEnd(node, offset);
    return range.toString().length;
  };
  const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
  return { start: offsetOf(startContainer, startOffset), end: offsetOf(endContainer, endOffset) };
}
