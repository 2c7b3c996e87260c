// The desk: which line is on the card, and turning keys and clicks into events. The server does the rest.

import { DecidingScreen, HEARTBEAT_MS } from "../browser/deciding.js";
import { afterNextFrame, element } from "../browser/dom.js";
import { counted } from "../browser/format.js";
import { mountOnce } from "../browser/mount.js";
import { markedParts } from "../browser/verdicts.js";
import { uniqueId } from "../outbox/outbox.js";
import { Card } from "./card.js";
import { Fault } from "./fault.js";
import { Lines } from "./lines.js";
import { Offer } from "./offer.js";
import { Progress } from "./progress.js";
import { Table } from "./table.js";

const CATCH_UP_MS = 100;
const BRIEF_MS = 300; // a model that answers within this is not worth a "Retraining…"

class Desk extends DecidingScreen {
  constructor(delivery) {
    super(delivery);
    Object.assign(this, { cardId: null, picked: false, seen: false, behindSince: null });
    this.progress = new Progress(this);
    this.offer = new Offer(this);
    this.card = new Card(this);
    this.table = new Table(this);
    this.fault = new Fault(this);
    this.root = element("div.desk", {}, this.progress.root, this.messages, element("div.panes", {}, this.card.root, this.table.root, this.fault.root), this.toast);
    this.fillWindow(this.card.root);
  }

  view() {
    const { tab, query, limit, ids } = this.table;
    const keep = [this.cardId, ...(this.table.aiming() ? ids : []), ...this.unsent().map((event) => event.line)];
    return { tab, query, rows: limit, keep: keep.filter(Boolean), position: this.screen?.position, record: this.recordAsked, offer: this.offer.answered };
  }

  receive(reply) {
    if (reply.recordOpened === this.recordAsked?.id) this.recordAsked = undefined;
    this.offer.receive(reply);
    super.receive(reply);
  }

  quietMs() {
    if (document.hidden || this.behindSince == null) return super.quietMs();
    // The longer a fit takes, the less often it is disturbed.
    return Math.min(CATCH_UP_MS + (performance.now() - this.behindSince) / 10, HEARTBEAT_MS);
  }

  tick() {
    super.tick();
    if (this.table.aimingUntil && !this.table.aiming()) this.table.release();
  }

  take(screen) {
    const earlier = this.screen;
    // An answer to an earlier request may not mention what is on screen by now.
    if (earlier?.database === screen.database && JSON.stringify(earlier.traits) === JSON.stringify(screen.traits)) {
      for (const id of this.view().keep) if (earlier.lines[id]) screen.lines[id] ??= earlier.lines[id];
    }
    if (screen.why && !screen.current) screen.why[this.cardId] ??= earlier?.why?.[this.cardId];
    const unsent = this.unsent(screen);
    if (!earlier) this.resume = unsent.length ? unsent.at(-1).next : screen.resume;
    this.screen = screen;
    this.behindSince = screen.current && screen.why ? null : (this.behindSince ?? performance.now());
    if (screen.current && !unsent.length) this.awaitingRefit = false;
  }

  // Drawing.

  // With `cardFirst` the table waits until the card is on screen: a wide one takes longer to lay out than all the rest.
  draw(cardFirst = false) {
    if (!this.screen) return;
    const lines = (this.lines = new Lines(this.screen, this.unsent()));
    const found = this.table.takeFound(lines);
    if (found) this.show(found, true);
    if (!lines.get(this.cardId)) this.showNext();
    this.root.classList.toggle("viewing", this.screen.viewOnly);
    this.root.ariaBusy = String(this.behindSince != null || lines.events.length > 0);
    this.progress.draw(lines);
    this.card.draw(lines, lines.get(this.cardId));
    this.fault.draw();
    this.offer.draw();
    if (cardFirst) afterNextFrame(() => afterNextFrame(() => this.table.draw(this.lines)));
    else this.table.draw(lines);
  }

  learning = () => this.awaitingRefit || (!this.screen.current && performance.now() - this.behindSince > BRIEF_MS);

  whyNoCard() {
    if (!this.screen.ranked || this.awaitingRefit) return ["Learning from your decisions…", "The first lines appear in a moment.", true];
    if (this.lines.counts.next) return ["Fetching the next lines…", "", true];
    return ["Every line has had its turn", "Look again at the held or set-aside lines, or finish and export your list."];
  }

  // Which line is in view. It changes only by the breeder's own action, never because a ranking arrives.

  show(id, picked = false) {
    this.picked = picked;
    if (id === this.cardId) return;
    this.cardId = id;
    this.seen = false;
    this.card.body.scrollTop = 0;
    afterNextFrame(() => (this.seen ||= this.cardId === id));
    if (picked) this.delivery.sendSoon();
  }

  showNext() {
    const resumed = this.lines.get(this.resume);
    this.show(resumed && !resumed.verdict ? resumed.id : this.awaitingRefit ? null : (this.lines.queue()[0] ?? null));
    this.resume = null;
  }

  pick(id) {
    this.show(id, true);
    this.draw();
  }

  step(by) {
    const ids = this.table.showsQueue() ? this.lines.queue() : this.table.ids;
    const id = ids[ids.indexOf(this.cardId) + by];
    if (id) this.pick(id);
  }

  // After a decision: on down the list that the breeder is working through, else the best line left.
  following(id, verdict) {
    const { ids, tab, query } = this.table;
    const working = tab !== "next" && !query.trim() && ids.includes(id);
    const listed = working && ids.slice(ids.indexOf(id) + 1).find((other) => this.lines.tabOf(this.lines.get(other)) === tab);
    return listed || (this.lines.queue(verdict === "accept" && id).find((other) => other !== id) ?? null);
  }

  // Actions.

  advance(event) {
    const moves = this.record(event) && event.next !== this.cardId;
    if (moves) this.show(event.next, this.lines.get(event.next)?.verdict != null);
    this.draw(Boolean(moves));
    this.tick();
  }

  mark(line, change) {
    const next = change.verdict && line.id === this.cardId ? this.following(line.id, change.verdict) : this.cardId;
    const event = this.markOf(line, change);
    if (JSON.stringify(event.after) !== JSON.stringify(event.before)) return this.advance({ ...event, next });
    this.show(next);
    this.draw();
  }

  decide(change) {
    const line = this.lines.get(this.cardId);
    if (this.seen && line) this.mark(line, change);
  }

  undo() {
    const step = this.lines.steps.at(-1);
    if (!step || !this.canDecide()) return;
    const line = this.lines.get(step.line);
    const restored = line && { line: line.id, name: line.name, before: markedParts(line), after: step.before };
    // Taking back a reason leaves the line decided, so it does not return to the card.
    const reasonAlone = line?.verdict && JSON.stringify({ ...markedParts(line), reason: step.before.reason }) === JSON.stringify(markedParts(step.before));
    this.advance({ kind: "undo", undoes: step.id, ...restored, next: line && !reasonAlone ? line.id : this.cardId });
    this.say(`Undone: ${reasonAlone ? "the reason for " : ""}${line?.name ?? counted(step.count, "line")}.`);
  }

  retrain() {
    this.awaitingRefit = true;
    this.advance({ kind: "refit", next: null });
  }

  askForRecord() {
    const line = this.lines.get(this.cardId);
    if (!line) return;
    this.recordAsked = { id: uniqueId(), name: line.name };
    this.delivery.sendSoon();
  }

  perform(action) {
    // Whoever uses the keys is not aiming with the pointer, wherever it rests.
    this.table.aimingUntil = 0;
    action();
  }

  keys() {
    return {
      ...this.fault.keys(),
      n: () => this.openNotes(this.lines.get(this.cardId)),
      l: () => this.openNotes(this.lines.get(this.lines.steps.at(-1)?.line)),
      i: () => this.askForRecord(),
      "/": () => this.table.search.select(),
      arrowdown: () => this.step(1),
      arrowup: () => this.step(-1),
    };
  }
}

export default mountOnce(Desk);
