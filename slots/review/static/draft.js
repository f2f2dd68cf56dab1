// A document on the page: its marks and the selection, until the user confirms them.

import { offsetsOf } from "./offsets.js";
import { Tokens } from "./tokens.js";

export const samePlace = (a, b) => a.start === b.start && a.end === b.end;
export const sameMark = (a, b) => a.slot === b.slot && samePlace(a, b);
const overlap = (a, b) => a.start < b.end && b.start < a.end;
const inOrder = (marks) => marks.toSorted((a, b) => a.start - b.start || b.end - a.end);

export class Draft {
  selection = null;
  #focused = null;
  #earlier = [];

  constructor(source) {
    Object.assign(this, source);
    this.tokens = new Tokens(source.text);
    this.offsets = offsetsOf(source.text);
    this.guesses = source.guesses.map(this.offsets.toUnits);
    const open = this.guesses.filter(
      (guess) => guess.accepted && !source.answered?.includes(guess.slot),
    );
    const suggested = open.map(({ slot, start, end }) => ({ slot, start, end, suggested: true }));
    this.marks = inOrder([...source.spans.map(this.offsets.toUnits), ...suggested]);
  }

  get touched() {
    return this.#earlier.length > 0;
  }

  /** The characters that are selected, or null. */
  get place() {
    return this.#focused ?? (this.selection && this.tokens.span(this.selection));
  }

  /** The mark that is exactly the selection, if there is one. */
  get mark() {
    const same = this.marks.filter((mark) => this.place && samePlace(mark, this.place));
    return same.find((mark) => mark.slot === this.#focused?.slot) ?? same[0];
  }

  /** The model's guess that is the selection, whether or not it is marked. */
  get guess() {
    const wanted = this.mark ?? this.place;
    return wanted && this.guesses.find((guess) => sameMark(guess, { slot: guess.slot, ...wanted }));
  }

  textOf = ({ start, end }) => this.text.slice(start, end);

  select(selection) {
    [this.selection, this.#focused] = [selection, null];
  }

  focus(mark) {
    [this.selection, this.#focused] = [this.tokens.touching(mark), mark];
  }

  /** Move the head of the selection to a token, and the anchor too unless `extending`. */
  moveTo(token, extending) {
    const head = Math.max(0, Math.min(this.tokens.all.length - 1, token));
    if (this.tokens.all.length)
      this.select({ anchor: extending ? (this.selection?.anchor ?? head) : head, head });
  }

  stepToMark(step) {
    const { marks, place } = this;
    const later = marks.findIndex((mark) => mark.start >= (place?.start ?? 0));
    const at = this.mark
      ? marks.indexOf(this.mark) + step
      : (later < 0 ? marks.length : later) - (step < 0);
    if (marks.length) this.focus(marks.at(at % marks.length));
  }

  /** Mark the selection. This replaces what it overlaps of the same slot, and of suggestions. */
  label(slot) {
    const mark = { slot, start: this.place.start, end: this.place.end };
    const yields = (old) => old.slot === slot || old.suggested || samePlace(old, mark);
    this.#change([...this.marks.filter((old) => !(overlap(old, mark) && yields(old))), mark]);
    this.focus(mark);
  }

  remove(only = this.mark) {
    const kept = this.marks.filter((mark) =>
      only ? mark !== only : !this.place || !overlap(mark, this.place),
    );
    if (kept.length < this.marks.length) this.#change(kept);
  }

  undo() {
    if (!this.touched) return false;
    this.marks = this.#earlier.pop();
    return true;
  }

  /** Take over the marks of an earlier draft of this document, whose slots may be `renamed`. */
  adopt(other, renamed = new Map()) {
    const marks = other.marks.map((mark) => ({
      ...mark,
      slot: renamed.get(mark.slot) ?? mark.slot,
    }));
    this.#change(marks.filter((mark) => this.slots.includes(mark.slot)));
  }

  /** Show the marks before the last change, so that undo brings the present ones back. */
  swap() {
    this.#change(this.#earlier.pop());
  }

  answer() {
    const spans = this.marks.map(({ slot, start, end }) =>
      this.offsets.toPoints({ slot, start, end }),
    );
    return { spans, slots: this.slots, version: this.version };
  }

  #change(marks) {
    this.#earlier.push(this.marks);
    this.marks = inOrder(marks);
  }
}
