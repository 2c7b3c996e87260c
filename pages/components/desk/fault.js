// The strip that asks, after a rejection, which trait was at fault. The answer is the rejection's reason.

import { element, keyHint, redraw } from "../browser/dom.js";
import { spaced } from "../browser/format.js";

const KEYS = [..."1234567890"];

export class Fault {
  constructor(desk) {
    this.desk = desk;
    this.root = element("div.fault", { role: "group", "aria-label": "Trait at fault" });
  }

  // The line of the last step, if that left it rejected for no reason or for a trait.
  rejected() {
    const { lines, screen } = this.desk;
    const line = lines.get(lines.steps.at(-1)?.line);
    const open = line?.verdict === "reject" && (!line.reason || screen.traits.some((trait) => trait.reason === line.reason));
    return open && this.desk.canDecide() ? line : null;
  }

  // Naming the same trait again takes it back.
  name(trait) {
    const line = this.rejected();
    if (line && trait) this.desk.mark(line, { reason: line.reason === trait.reason ? "" : trait.reason });
  }

  keys() {
    return Object.fromEntries(KEYS.map((key, column) => [key, () => this.name(this.desk.screen.traits[column])]));
  }

  draw() {
    const [{ traits }, line] = [this.desk.screen, this.rejected()];
    this.root.hidden = !traits.length || !this.desk.canDecide();
    const button = (trait, column) => element("button", {
      "aria-pressed": String(line.reason === trait.reason), "aria-keyshortcuts": KEYS[column],
      onclick: (click) => this.desk.clicked(click, () => this.name(trait)),
    }, spaced(trait.reason), KEYS[column] && keyHint(KEYS[column]));
    redraw(this.root, [traits, line?.name, line?.reason], () => line
      ? [element("span", {}, "Why not ", element("strong", {}, line.name), "?"), traits.map(button)]
      : element("span.muted", {}, "After a rejection, you can name the trait at fault here."));
  }
}
