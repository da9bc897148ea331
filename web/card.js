// One frame: its number and scene, its boxes, its caption.

import { CharacterBox } from "./box.js";
import { button, element } from "./dom.js";

export class FrameCard {
  constructor(index, actions) {
    this.actions = {
      edit: (change) => actions.edit({ ...change, frame: index }),
      showLine: actions.showLine,
    };
    this.boxes = new Map();
    this.scene = button("sb-scene", "", "", () => actions.showLine(this.frame.line));
    this.adder = element("select", { className: "sb-add", title: "Add a character to this frame" });
    // Filled when opened: a list in every frame would be slow with a long cast.
    this.adder.onfocus = this.adder.onpointerdown = () => this.listAbsent(this.absent);
    this.adder.onchange = () => this.add(this.adder.value);
    this.listAbsent([]);
    this.picture = element("div", { className: "sb-picture" });
    this.caption = element("div", { className: "sb-caption", dir: "auto" });
    const number = element("b", {}, String(index + 1));
    this.root = element(
      "section",
      { className: "sb-card", ariaLabel: `Frame ${index + 1}` },
      element("header", {}, number, this.scene, this.adder),
      this.picture,
      this.caption,
    );
  }

  show(frame, cast) {
    const signature = JSON.stringify([frame, cast]);
    if (signature === this.signature) return;
    this.signature = signature;
    this.frame = frame;
    this.scene.textContent = this.scene.title = frame.scene;
    this.caption.textContent = frame.captions.join(" ");
    this.caption.title = frame.captions.join("\n");
    const names = frame.people.map(({ name }) => name);
    this.absent = cast.filter((name) => !names.includes(name));
    this.adder.hidden = this.absent.length === 0;
    for (const [name, box] of this.boxes) {
      if (!names.includes(name)) {
        box.root.remove();
        this.boxes.delete(name);
      }
    }
    for (const person of frame.people) {
      this.boxFor(person.name).show(person, cast.indexOf(person.name));
    }
  }

  // Boxes are kept, not remade, so that they hold on to the focus and to a drag under way.
  boxFor(name) {
    if (!this.boxes.has(name)) {
      this.boxes.set(name, new CharacterBox(name, this.actions));
      this.picture.append(this.boxes.get(name).root);
    }
    return this.boxes.get(name);
  }

  // After an edit the boxes may be ahead of the text, so the next `show` must not be skipped.
  invalidate() {
    this.signature = null;
  }

  listAbsent(names) {
    const prompt = element("option", { value: "", hidden: true }, "+");
    const options = names.map((name) => element("option", { value: name }, name));
    this.adder.replaceChildren(prompt, ...options);
    this.adder.value = "";
  }

  add(name) {
    this.listAbsent([]);
    this.root.closest(".sb-editor").focus({ preventScroll: true });
    if (name) this.actions.edit({ do: "add", name });
  }
}
