// A box is [left, top, right, bottom], in fractions of the picture.

const MIN_SIDE = 0.05;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const hundredths = (value) => Math.round(value * 100) / 100;

function dragged([start, end], by, movesStart, movesEnd) {
  if (movesStart && movesEnd) {
    const shift = clamp(hundredths(by), -start, 1 - end);
    return [start + shift, end + shift];
  }
  if (movesStart) return [clamp(start + by, 0, Math.max(0, end - MIN_SIDE)), end];
  return [start, movesEnd ? clamp(end + by, Math.min(1, start + MIN_SIDE), 1) : end];
}

// `grip` names the edges that move, as compass points: "se", or "nesw" for the whole box.
export function draggedBox([left, top, right, bottom], grip, across, down) {
  const [l, r] = dragged([left, right], across, grip.includes("w"), grip.includes("e"));
  const [t, b] = dragged([top, bottom], down, grip.includes("n"), grip.includes("s"));
  return [l, t, r, b].map(hundredths);
}
