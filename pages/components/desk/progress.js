// The strip that is always in view: the target, whether everything is saved, and the round for those who work in rounds.

import { element, keyHint, redraw } from "../browser/dom.js";
import { counted, number } from "../browser/format.js";

export class Progress {
  constructor(desk) {
    this.desk = desk;
    this.target = element("div.target");
    this.round = element("div.round");
    this.undo = element("button.quiet", { onclick: (click) => desk.clicked(click, () => desk.undo()) }, "Undo", keyHint("U"));
    this.retrain = element("button.quiet", { onclick: () => desk.retrain() }, "Retrain now");
    this.root = element("div.progress", {}, this.target, this.round, element("div.tools", {}, this.undo, this.retrain), desk.saved);
  }

  draw(lines) {
    const { target, round, inRounds, linesLeft, finished } = lines.screen;
    const accepted = lines.counts.accept;
    const beyond = accepted > target ? `${number(accepted - target)} over target` : accepted === target && "Target reached";
    redraw(this.target, [accepted, target, linesLeft], () => [
      element("div", {},
        element("strong.accepted", {}, number(accepted)), ` of ${number(target)} accepted`,
        beyond && element("span.chip.accept", {}, beyond)),
      element("progress", { max: target, value: accepted, "aria-label": "Accepted lines" }),
      element("small.left", {}, linesLeft),
    ]);
    const left = Math.min(lines.left, lines.counts.next);
    const status = finished ? "Finished" : this.desk.learning() || lines.left <= 0 ? "Retraining…" : `${counted(left, "decision")} to go`;
    redraw(this.round, [inRounds, finished, round.number, status], () => inRounds
      ? [element("strong", {}, `Round ${round.number}`), element("small", {}, status)]
      : finished && element("strong", {}, status));
    this.retrain.hidden = !inRounds;
    this.undo.disabled = !this.desk.canDecide() || !lines.steps.length;
    this.retrain.disabled = !this.desk.canDecide();
  }
}
