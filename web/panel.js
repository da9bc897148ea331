// What the editor looks like: a bar, messages, and the frames. It knows nothing of ComfyUI.

import { FrameCard } from "./card.js";
import { button, element } from "./dom.js";

const COLUMNS = [1, 2, 3, 4];
const USUAL_COLUMNS = 2;
const MOST_NOTES = 50;

export class Panel {
  // `actions` has edit(change), showLine(number) and setColumns(count).
  constructor(actions) {
    this.actions = actions;
    this.cards = [];
    this.status = element("span", { className: "sb-status" });
    this.buttons = element("span", { className: "sb-buttons" });
    this.columns = element(
      "select",
      { className: "sb-columns", title: "How many frames stand side by side" },
      ...COLUMNS.map((count) => element("option", { value: count }, `${count} across`)),
    );
    this.columns.onchange = () => actions.setColumns(Number(this.columns.value));
    this.messages = element("div", { className: "sb-messages", role: "status" });
    this.frames = element("div", { className: "sb-frames" });
    this.scroller = element("div", { className: "sb-scroller" }, this.frames);
    this.root = element(
      "div",
      { className: "sb-editor", tabIndex: -1 },
      element("div", { className: "sb-bar" }, this.status, this.buttons, this.columns),
      this.messages,
      this.scroller,
    );
    // A second Delete, after the one that removed a box, must not delete the node.
    this.root.onkeydown = (event) => {
      if (event.key === "Delete" || event.key === "Backspace") event.stopPropagation();
    };
    this.root.dataset.captureWheel = "true"; // lets the frames scroll in the Vue renderer
  }

  arrange(shape, columns) {
    const count = COLUMNS.includes(columns) ? columns : USUAL_COLUMNS;
    this.columns.value = count;
    this.root.style.setProperty("--columns", count);
    this.root.style.setProperty("--shape", shape);
  }

  // `mode` is "script", "planned" (to look at only) or "faulty" (the last frames that could be read).
  show({ mode, status, view, error, notes = [], buttons = [] }) {
    this.root.dataset.mode = mode;
    this.status.textContent = this.status.title = status;
    this.buttons.replaceChildren(...buttons.map((it) => button("sb-action", ...it)));
    const more = notes.length - MOST_NOTES;
    this.messages.replaceChildren(
      ...(error ? [this.message("sb-error", error)] : []),
      ...notes.slice(0, MOST_NOTES).map((note) => this.message("sb-note", note)),
      ...(more > 0 ? [this.message("sb-note", { text: `And ${more} more.` })] : []),
    );
    this.frames.inert = mode !== "script";
    if (view) this.showFrames(view);
  }

  showFrames({ frames, cast }) {
    for (const card of this.cards.splice(frames.length)) card.root.remove();
    frames.forEach((frame, index) => {
      if (!this.cards[index]) {
        this.cards[index] = new FrameCard(index, this.actions);
        this.frames.append(this.cards[index].root);
      }
      this.cards[index].show(frame, cast);
    });
  }

  message(className, { text, line, quote }) {
    const content = [text, quote && element("span", { className: "sb-quote" }, quote)];
    if (!line) return element("div", { className }, ...content);
    const onclick = () => this.actions.showLine(line);
    const link = { type: "button", className, title: "Show this line", onclick };
    return element("button", link, ...content);
  }
}
