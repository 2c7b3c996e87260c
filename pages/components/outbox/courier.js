// Empties the outbox on pages other than the desk, so that what they show and export is complete.

import { element, fill } from "../browser/dom.js";
import { counted } from "../browser/format.js";
import { mountOnce } from "../browser/mount.js";
import { Outbox, refusal } from "./outbox.js";

class Courier {
  constructor(parent, reply) {
    this.outbox = new Outbox(reply.outbox, this);
    this.refusals = [];
    this.status = parent.appendChild(element("div", { role: "alert" }));
  }

  view = () => ({});
  quietMs = () => Infinity;
  close = () => this.outbox.close();

  receive(reply) {
    this.refusals.push(...this.outbox.settle(reply).map(refusal));
    const waiting = this.outbox.events.length;
    const lines = [...this.refusals, waiting && `Saving ${counted(waiting, "decision")} first… ${reply.trouble}`];
    fill(this.status, lines.filter(Boolean).map((line) => element("p", {}, line)));
  }
}

export default mountOnce(Courier);
