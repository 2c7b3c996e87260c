// On every page: carries the outbox where no deciding screen does, shows the decisions that could not be
// applied, and says when the app is out of reach.

import { SETTLE_MS } from "../browser/deciding.js";
import { element, redraw } from "../browser/dom.js";
import { counted } from "../browser/format.js";
import { mountOnce } from "../browser/mount.js";
import { connection, keepOneStepAPage } from "../browser/streamlit.js";
import { said, VERDICTS, verdictChip } from "../browser/verdicts.js";

const BLINK_MS = 1500; // a connection that is back within this is not worth a word
const OUT_OF_REACH = "The app has stopped, or cannot be reached. Your decisions are kept in this browser until it is back.";

class Courier {
  constructor(delivery) {
    this.delivery = delivery;
    this.saving = element("div");
    this.held = element("div");
    this.away = element("p.away", { popover: "manual", role: "status" }, OUT_OF_REACH);
    this.door = element("dialog.door", { oncancel: (escape) => escape.preventDefault() });
    this.root = element("div.courier", {}, this.saving, this.held, this.away, this.door);
  }

  receive = () => this.changed();

  tick() {
    connection.watch();
    const { signedOut, lostAt } = connection;
    if (!this.root.isConnected) return;
    this.away.togglePopover(!signedOut && lostAt != null && performance.now() - lostAt > BLINK_MS);
    if (signedOut !== this.door.open) this.door[signedOut ? "showModal" : "close"]();
    const unsent = this.delivery.outbox.events.length;
    redraw(this.door, [signedOut, unsent], () => signedOut && [
      element("h2", {}, "You are signed out"),
      unsent ? element("p", {}, `This browser keeps ${counted(unsent, "unsent decision")} until you sign in again.`) : null,
      element("button.quiet", { onclick: () => location.reload() }, "Sign in"),
    ]);
  }

  changed() {
    const { outbox, trouble, flight } = this.delivery;
    const waiting = this.delivery.screen() || !(trouble || flight) ? 0 : outbox.waiting().length;
    redraw(this.saving, [waiting, trouble], () => waiting ? element("p.notice", { role: "status" }, `Saving ${counted(waiting, "decision")} first… ${trouble}`) : null);
    const held = outbox.held();
    redraw(this.held, held, () => (held.length ? this.list(held) : null));
  }

  list(held) {
    const button = (label, action, events) => {
      const ids = events.map((event) => event.id);
      const act = () => this.delivery[action](this.delivery.outbox.held().filter((event) => ids.includes(event.id)));
      // A second click or tap would land on whichever decision has moved into the first one's place.
      const made = element("button.quiet", { disabled: true, onclick: (click) => click.detail <= 1 && act() }, label);
      setTimeout(() => (made.disabled = false), SETTLE_MS);
      return made;
    };
    const row = (event) => element("li", {},
      element("div", {},
        element("b", {}, event.name ?? "Several lines"), " ", ...what(event), " ", element("small", {}, event.place),
        element("p", {}, event.refusal.why)),
      button(event.refusal.remedy, "apply", [event]), button("Discard", "discard", [event]));
    return element("section.notice.held", { role: "alert" },
      element("header", {},
        element("strong", {}, `${counted(held.length, "decision")} of yours ${held.length > 1 ? "are" : "is"} not saved`),
        held.length > 1 && [button("Apply all", "apply", held), button("Discard all", "discard", held)]),
      element("ul", {}, held.map(row)));
  }
}

function what(event) {
  if (event.kind === "undo") return [element("span.chip", {}, `Undo of ${VERDICTS[event.before?.verdict]?.label.toLowerCase() ?? "a step"}`)];
  return [verdictChip(event) || element("span.chip", {}, "Note"), " ", said(event)];
}

keepOneStepAPage();
// Whoever signed out in another tab should not find this one open on coming back.
addEventListener("focus", () => connection.probe());

export default mountOnce(Courier);
