// A Story Planner node and the graph around it: all that the editor needs of ComfyUI.

import { app } from "../../scripts/app.js";
import { api } from "../../scripts/api.js";

export const PLANNER = "StoryBoothPlanner";
const TEXT_NODES = ["PrimitiveNode", "PrimitiveString", "PrimitiveStringMultiline"];
const NOTE_SIZE = [340, 260];
const GAP = 40;
const RUNNING = 0; // a node's mode when it is neither muted nor bypassed

const widgetOf = (node, name) => node.widgets?.find((widget) => widget.name === name);
const isWired = (node, name) => node.inputs?.some((it) => it.name === name && it.link != null);

function sourceOf(node, name) {
  return isWired(node, name) ? node.getInputNode(node.findInputSlot(name)) : null;
}

// The widget that holds an input's value, or nothing if another node works the value out.
function holderOf(node, name) {
  if (!isWired(node, name)) return widgetOf(node, name);
  const source = sourceOf(node, name);
  const plain = [...TEXT_NODES, "PrimitiveInt"].includes(source?.type);
  return plain && !isWired(source, "value") ? widgetOf(source, "value") : undefined;
}

// A part of a node as the Vue renderer draws it. The classic renderer has none.
function drawnPart(node, selector) {
  if (node.graph !== app.canvas.graph) return null;
  return document.querySelector(`[data-node-id="${CSS.escape(node.id)}"] ${selector}`);
}

export async function ask(question, body) {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify(body) };
  const response = await api.fetchApi(`/storybooth/${question}`, request).catch(() => {
    throw new Error("ComfyUI does not answer. Is it still running?");
  });
  if (!response.ok) {
    throw new Error(`ComfyUI could not read the story (${response.status}). Its log says why.`);
  }
  return response.json();
}

export class PlannerNode {
  constructor(node) {
    this.node = node;
  }

  get isInGraph() {
    return this.node.graph?.getNodeById(this.node.id) === this.node;
  }

  // Undo makes every node anew, but the Vue renderer goes on showing the old node's editor.
  takeOver(root) {
    const drawn = drawnPart(this.node, ".sb-editor");
    if (drawn && drawn !== root) drawn.replaceWith(root);
  }

  get key() {
    return `${this.node.graph.id}:${this.node.id}`;
  }

  // Undefined when another node writes the story.
  get story() {
    const value = holderOf(this.node, "story")?.value;
    return typeof value === "string" ? value : undefined;
  }

  get question() {
    const count = Math.trunc(Number(holderOf(this.node, "frame_count")?.value)) || 0;
    const hasLlm = isWired(this.node, "llm") && (sourceOf(this.node, "llm")?.mode ?? 0) === RUNNING;
    return { story: this.story, frame_count: count, has_llm: hasLlm };
  }

  get lastRun() {
    const { graph, id } = this.node;
    const shown = app.nodeOutputs?.[graph.isRootGraph ? id : `${graph.id}:${id}`];
    return shown?.script?.length ? { script: shown.script[0], notes: shown.notes ?? [] } : null;
  }

  // Width over height of the pictures.
  get shape() {
    const followers = this.node.getOutputNodes(0) ?? [];
    const layout = followers.find(({ type }) => type === "StoryBoothRegionalLayout");
    const [width, height] = ["width", "height"].map((n) => layout && holderOf(layout, n)?.value);
    return width > 0 && height > 0 ? Math.min(4, Math.max(0.25, width / height)) : 1;
  }

  get columns() {
    return this.node.properties.frames_across;
  }

  set columns(count) {
    this.asOneStep(() => this.node.setProperty("frames_across", count));
  }

  // Makes `change` one step for Ctrl+Z, apart from any typing before it.
  asOneStep(change) {
    app.canvas.emitBeforeChange();
    app.canvas.emitAfterChange();
    app.canvas.emitBeforeChange();
    try {
      change();
    } finally {
      app.canvas.emitAfterChange();
    }
    this.node.setDirtyCanvas(true, true);
  }

  write(story) {
    this.asOneStep(() => this.setValue("story", story));
  }

  // Replaces the story with a script, and keeps what was typed in a note beside the node.
  adopt(script) {
    this.asOneStep(() => {
      if (this.story === undefined) this.node.disconnectInput(this.node.findInputSlot("story"));
      if (this.story.trim()) this.addNote(this.story);
      this.setValue("story", script);
      if (!isWired(this.node, "frame_count")) this.setValue("frame_count", 0);
    });
  }

  setValue(name, value) {
    const widget = holderOf(this.node, name);
    widget.value = value;
    widget.callback?.(value);
  }

  addNote(text) {
    const { graph, pos } = this.node;
    const [width, height] = NOTE_SIZE;
    const covers = (left) => (other) =>
      other.pos[0] < left + width &&
      other.pos[0] + other.size[0] > left &&
      other.pos[1] < pos[1] + height + GAP &&
      other.pos[1] + other.size[1] > pos[1] - GAP;
    let left = pos[0] - width - GAP;
    while (graph.nodes.some(covers(left))) left -= GAP;
    const note = LiteGraph.createNode("Note", "The story as first typed");
    note.pos = [left, pos[1]];
    note.setSize(NOTE_SIZE);
    graph.add(note);
    note.widgets[0].value = text;
  }

  // Runs the planner and nothing after it. ComfyUI only runs towards an output, so one is added.
  async planNow() {
    const { output, workflow } = await app.graphToPrompt();
    const isThis = (id) => id.split(":").at(-1) === String(this.node.id);
    const id = Object.keys(output).find((id) => isThis(id) && output[id].class_type === PLANNER);
    if (!id) throw new Error("Story Planner is muted or bypassed.");
    output.storybooth_plan = { class_type: "PreviewAny", inputs: { source: [id, 1] } };
    await api.queuePrompt(0, { output, workflow }, { partialExecutionTargets: ["storybooth_plan"] });
  }

  // Selects a line in the story's text box. Each of ComfyUI's two renderers has its own box.
  showLine(number) {
    const holder = holderOf(this.node, "story");
    const box = drawnPart(sourceOf(this.node, "story") ?? this.node, "textarea") ?? holder?.element;
    if (!box?.setSelectionRange) return;
    const lines = box.value.split("\n");
    const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
    box.blur();
    box.setSelectionRange(start, start);
    box.focus(); // scrolls to the caret, which a selection alone does not
    box.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  }

  zoomCanvas(wheelEvent) {
    app.canvas.processMouseWheel(wheelEvent);
  }
}
