// A limit that the decisions show, offered on the card above its buttons, where it moves none of them.

import { element, redraw } from "../browser/dom.js";
import { counted } from "../browser/format.js";
import { uniqueId } from "../outbox/outbox.js";

export class Offer {
  constructor(desk) {
    this.desk = desk;
    this.root = element("div.offer", { role: "status" });
  }

  // The answer is sent with every request until the server has dealt with it.
  answer({ trait, minimum, maximum }, take) {
    this.answered = { id: uniqueId(), trait, minimum, maximum, take };
    this.desk.delivery.sendSoon();
    this.desk.draw();
  }

  receive({ offerAnswered, offerOutcome }) {
    if (!this.answered || offerAnswered !== this.answered.id) return;
    this.answered = undefined;
    if (offerOutcome) this.desk.say(offerOutcome);
  }

  draw() {
    const offer = this.answered ? null : this.desk.screen.offer;
    const button = (kind, label, take) => element(kind, { onclick: (click) => this.desk.clicked(click, () => this.answer(offer, take)) }, label);
    redraw(this.root, offer, () => offer && [
      element("p", {}, offer.sentence),
      button("button.quiet", `Set aside ${counted(offer.waiting, "more such line")}`, true),
      button("button.link", "No, thanks", false),
    ]);
  }
}
