// Children become text nodes, so story text is never read as HTML.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(className, label, title, onclick) {
  return element("button", { type: "button", className, title, onclick }, label);
}

// The colours of Regional Layout's preview.
export function colourOf(placeInCast) {
  return `hsl(${(placeInCast * 137.5) % 360} 65% 40%)`;
}
