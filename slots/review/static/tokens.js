// A text's tokens, split as the engine splits them. A selection is always whole tokens.

const SPACELESS = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{sc=${script}}`)
  .join("");
const LETTER = `(?![${SPACELESS}])[\\p{L}\\p{Nl}\\p{No}]`;
const TOKEN = new RegExp(`(?:${LETTER}\\p{M}*)+|\\p{Nd}+|[^\\s\\p{Cf}]\\p{M}*`, "gu");

export class Tokens {
  constructor(text) {
    this.text = text;
    this.all = Array.from(text.matchAll(TOKEN), (m) => ({
      start: m.index,
      end: m.index + m[0].length,
    }));
  }

  /** Return the number of the first token that ends after an offset. */
  after(offset) {
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.all[middle].end > offset) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** Select the tokens that some characters touch: from an `anchor` to a `head`, or null. */
  touching({ start, end }) {
    const anchor = this.after(start);
    let head = this.after(end - 1);
    if (!this.all[head] || this.all[head].start >= end) head -= 1;
    return anchor <= head ? { anchor, head } : null;
  }

  span({ anchor, head }) {
    return {
      start: this.all[Math.min(anchor, head)].start,
      end: this.all[Math.max(anchor, head)].end,
    };
  }

  /** Select each place that has the typed text, whole tokens and the typed case first. */
  search(typed) {
    const words = typed
      .trim()
      .split(/\s+/)
      .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
    if (!words[0]) return [];
    const places = Array.from(
      this.text.matchAll(new RegExp(words.join("\\s+"), "giu")),
      (match) => {
        const place = { start: match.index, end: match.index + match[0].length };
        const selection = this.touching(place);
        if (!selection) return null;
        const { start, end } = this.span(selection);
        const misfit =
          4 * (start < place.start) + 2 * (end > place.end) + (match[0] !== typed.trim());
        return { ...selection, misfit };
      },
    );
    return places.filter(Boolean).sort((a, b) => a.misfit - b.misfit);
  }
}
