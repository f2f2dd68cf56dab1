// The server counts code points, and JavaScript counts UTF-16 units. They part at an emoji.

export function offsetsOf(text) {
  const pairs = [...text.matchAll(/[\u{10000}-\u{10ffff}]/gu)].map((match) => match.index);
  const unit = (point) => point + pairs.filter((at, before) => at - before < point).length;
  const point = (unit) => unit - pairs.filter((at) => at < unit).length;
  const convert = (by) => (span) => ({ ...span, start: by(span.start), end: by(span.end) });
  return { toUnits: convert(unit), toPoints: convert(point) };
}
