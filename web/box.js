// One character's box in one frame, for mouse, pen, touch and keyboard.

import { button, colourOf, element } from "./dom.js";
import { draggedBox } from "./geometry.js";

const WHOLE = "nesw";
const GRIPS = ["n", "e", "s", "w", "nw", "ne", "se", "sw"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 0.02;
const SLACK = 3; // pixels that a click may slip without becoming a drag

export class CharacterBox {
  // `actions` has edit(change) and showLine(number).
  constructor(name, actions) {
    this.name = name;
    this.actions = actions;
    this.behind = button("sb-behind", "behind", "Let the others stand in front", () =>
      this.place(this.box, !this.person.behind),
    );
    const remove = button("sb-remove", "×", `Take ${name} out of this frame`, () => this.remove());
    this.root = element(
      "div",
      { className: "sb-box", tabIndex: 0, role: "group", ariaLabel: name },
      element("div", { className: "sb-fill" }),
      element("span", { className: "sb-name", dir: "auto" }, name),
      element("span", { className: "sb-tools" }, this.behind, remove),
      ...GRIPS.map((grip) => element("div", { className: `sb-grip sb-${grip}`, grip })),
    );
    this.root.onpointerdown = (event) => this.startDrag(event);
    this.root.onkeydown = (event) => this.press(event);
    this.root.ondblclick = ({ target }) => {
      if (target.tagName !== "BUTTON") actions.showLine(this.person.line);
    };
  }

  show(person, placeInCast) {
    this.person = person;
    this.root.title = [person.name, person.action].filter(Boolean).join(": ");
    this.root.style.setProperty("--colour", colourOf(placeInCast));
    this.root.style.setProperty("--depth", person.depth);
    this.root.classList.toggle("sb-is-behind", person.behind);
    this.behind.ariaPressed = person.behind;
    if (!this.drag) this.draw(person.box);
  }

  draw(box) {
    this.box = box;
    const [left, top, right, bottom] = box;
    this.root.style.inset = [top, 1 - right, 1 - bottom, left].map((f) => `${f * 100}%`).join(" ");
    // The name and buttons stay in the picture, and the buttons never hide a small box.
    this.root.classList.toggle("sb-is-at-right", left > 0.75);
    this.root.classList.toggle("sb-is-on-right", left + right > 1);
    this.root.dataset.tools = top > 0.2 ? "above" : bottom < 0.8 ? "below" : "inside";
  }

  place(box, behind = this.person.behind) {
    this.draw(box);
    this.person = { ...this.person, box, behind };
    this.actions.edit({ do: "place", name: this.name, box, behind });
  }

  remove() {
    this.root.closest(".sb-editor").focus({ preventScroll: true });
    this.actions.edit({ do: "remove", name: this.name });
  }

  startDrag(start) {
    if (start.button !== 0 || start.target.tagName === "BUTTON" || this.drag) return;
    // Out of the text box, so that Ctrl+Z undoes the drag and not the typing.
    this.root.focus({ preventScroll: true });
    const from = this.box;
    const grip = start.target.grip ?? WHOLE;
    const picture = this.root.parentElement.getBoundingClientRect(); // at the canvas's zoom
    let moved = false;
    this.drag = new AbortController();
    const on = (type, listener) =>
      this.root.addEventListener(type, listener, { signal: this.drag.signal });
    this.root.setPointerCapture(start.pointerId);
    on("pointermove", ({ clientX, clientY }) => {
      const [across, down] = [clientX - start.clientX, clientY - start.clientY];
      moved ||= Math.hypot(across, down) > SLACK;
      if (moved) this.draw(draggedBox(from, grip, across / picture.width, down / picture.height));
    });
    on("pointerup", () => this.endDrag(String(this.box) !== String(from)));
    on("lostpointercapture", () => this.endDrag(false));
  }

  endDrag(keep) {
    this.drag?.abort();
    this.drag = null;
    if (keep) this.place(this.box);
    else this.draw(this.person.box);
  }

  press(event) {
    const arrow = ARROWS[event.key];
    if (arrow) {
      const grip = event.shiftKey ? "se" : WHOLE;
      this.place(draggedBox(this.box, grip, arrow[0] * STEP, arrow[1] * STEP));
    } else if (event.key === "Delete" || event.key === "Backspace") {
      this.remove();
    } else if (event.key === "Escape" && this.drag) {
      this.endDrag(false);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation(); // or ComfyUI would move or delete the whole node
  }
}
