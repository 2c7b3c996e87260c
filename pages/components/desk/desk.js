// The desk: which line is on the card, and turning keys and clicks into events. The server does the rest.

import { afterNextFrame, element, redraw } from "../browser/dom.js";
import { counted } from "../browser/format.js";
import { mountOnce } from "../browser/mount.js";
import { notesDialog } from "../browser/notes.js";
import { VERDICTS, markedAfter, markedParts } from "../browser/verdicts.js";
import { Outbox, refusal } from "../outbox/outbox.js";
import { Card } from "./card.js";
import { Lines } from "./lines.js";
import { Progress } from "./progress.js";
import { Table } from "./table.js";

const HEARTBEAT_MS = 2000;
const CATCH_UP_MS = 100;
const BRIEF_MS = 300; // a model that answers within this is not worth a "Retraining…"
const HELD_UP_MS = 8000;
const HELD_UP = "Saving is held up: the app has stopped, or its database is locked by another program or a long import. Your decisions wait in this browser.";

class Desk {
  constructor(parent, reply) {
    this.outbox = new Outbox(reply.outbox, this);
    Object.assign(this, { cardId: null, picked: false, seen: false, behindSince: null, notices: [] });
    this.progress = new Progress(this);
    this.card = new Card(this);
    this.table = new Table(this);
    this.messages = element("div.messages");
    this.toast = element("div.toast", { role: "status" });
    this.root = element("div.desk", {}, this.progress.root, this.messages, element("div.panes", {}, this.card.root, this.table.root), this.toast);
    parent.append(this.root);
    const { signal } = this.outbox.listeners;
    addEventListener("keydown", (press) => this.pressed(press), { signal, capture: true });
    addEventListener("resize", () => this.fit(), { signal });
  }

  close() {
    this.outbox.close();
    this.root.remove();
  }

  // What the outbox asks of its owner.

  view() {
    const { tab, query, limit, ids } = this.table;
    const keep = [this.cardId, ...(this.table.aiming() ? ids : []), ...this.outbox.events.map((event) => event.line)];
    return { tab, query, rows: limit, keep: keep.filter(Boolean), position: this.screen?.position };
  }

  quietMs() {
    if (document.hidden) return Infinity;
    if (this.behindSince == null) return HEARTBEAT_MS;
    // The longer a fit takes, the less often it is disturbed.
    return Math.min(CATCH_UP_MS + (performance.now() - this.behindSince) / 10, HEARTBEAT_MS);
  }

  tick() {
    this.progress.drawSaved();
    this.drawMessages();
    if (this.table.aimingUntil && !this.table.aiming()) this.table.release();
  }

  receive(reply) {
    const news = (reply.screen?.news ?? []).filter((event) => event.position > this.screen?.position);
    const refused = this.outbox.settle(reply, news.map((event) => event.id));
    this.notices.push(...refused.map(refusal));
    this.trouble = reply.trouble;
    this.tellOfOthers(news.filter((event) => event.sender !== this.outbox.sender));
    if (reply.screen) this.take(reply.screen);
    this.draw();
    this.fit();
  }

  take(screen) {
    // An answer to an earlier request may not mention what is on screen by now.
    const shown = this.view().keep.filter((id) => !screen.lines[id] && this.screen?.traits.length === screen.traits.length);
    for (const id of shown) if (this.screen.lines[id]) screen.lines[id] = this.screen.lines[id];
    if (screen.why && !screen.current) screen.why[this.cardId] ??= this.screen?.why?.[this.cardId];
    if (!this.screen) this.resume = this.outbox.events.length ? this.outbox.events.at(-1).next : screen.resume;
    this.screen = screen;
    this.behindSince = screen.current && screen.why ? null : (this.behindSince ?? performance.now());
    if (screen.current && !this.outbox.events.length) this.awaitingRefit = false;
  }

  tellOfOthers(news) {
    const last = news.findLast((event) => event.count || event.undo);
    if (!last) return;
    const who = last.by === this.screen.user ? "In another tab" : last.by;
    const what = last.undo ? "undid a decision" : last.count > 1 ? `decided ${counted(last.count, "line")}` : `${VERDICTS[last.verdict].done.toLowerCase()} ${last.name}`;
    this.say(`${who}${last.by === this.screen.user ? " you" : ""} ${what}.`);
  }

  // Drawing.

  // With `cardFirst` the table waits until the card is on screen: a wide one takes longer to lay out than all the rest.
  draw(cardFirst = false) {
    this.drawMessages();
    if (!this.screen) return;
    const lines = (this.lines = new Lines(this.screen, this.outbox.events));
    const found = this.table.takeFound(lines);
    if (found) this.show(found, true);
    if (!lines.get(this.cardId)) this.showNext();
    this.root.classList.toggle("viewing", this.screen.viewOnly);
    this.root.ariaBusy = String(this.behindSince != null || this.outbox.events.length > 0);
    this.progress.draw(lines);
    this.card.draw(lines, lines.get(this.cardId));
    if (cardFirst) afterNextFrame(() => afterNextFrame(() => this.table.draw(this.lines)));
    else this.table.draw(lines);
  }

  drawMessages() {
    const dismiss = () => {
      this.notices = [];
      this.draw();
    };
    const standing = [this.screen?.warning, this.screen?.narrowing].filter(Boolean);
    const trouble = this.trouble || (this.outbox.events.length && this.outbox.silentMs() > HELD_UP_MS ? HELD_UP : "");
    redraw(this.messages, [trouble, this.notices, standing], () => [
      trouble && element("p.error", { role: "alert" }, trouble),
      this.notices.length ? element("p.error", { role: "alert" }, this.notices.join("\n"), element("button.link", { onclick: dismiss }, "Dismiss")) : null,
      standing.map((text) => element("p", {}, text)),
    ]);
  }

  // The desk fills the window, so that the buttons and the progress never scroll away.
  fit() {
    this.root.style.setProperty("--above", `${Math.max(Math.round(this.root.getBoundingClientRect().top), 0)}px`);
  }

  say(text) {
    this.toast.textContent = text;
    clearTimeout(this.toastTimer);
    this.toastTimer = setTimeout(() => (this.toast.textContent = ""), 6000);
  }

  learning = () => this.awaitingRefit || (!this.screen.current && performance.now() - this.behindSince > BRIEF_MS);
  canDecide = () => Boolean(this.screen) && !this.screen.finished && !this.screen.viewOnly;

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
    if (picked) this.outbox.sendSoon();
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

  record(event) {
    const { position, dataVersion, user } = this.screen;
    try {
      this.outbox.add({ ...event, position, dataVersion, by: user });
    } catch {
      this.notices.push("Nothing was recorded: this browser cannot store anything. Allow site data, or free some disk space.");
      return this.draw();
    }
    const moves = event.next !== this.cardId;
    if (moves) this.show(event.next, this.lines.get(event.next)?.verdict != null);
    this.draw(moves);
  }

  mark(id, change) {
    const line = this.lines.get(id);
    if (!this.canDecide() || !line) return;
    const before = markedParts(line);
    const after = markedAfter(line, change);
    const next = change.verdict && id === this.cardId ? this.following(id, change.verdict) : this.cardId;
    if (JSON.stringify(after) !== JSON.stringify(before)) {
      return this.record({ kind: "mark", line: id, name: line.name, index: line.index, ...change, before, after, next });
    }
    this.show(next);
    this.draw();
  }

  decideCard(verdict) {
    if (this.seen) this.mark(this.cardId, { verdict });
  }

  undo() {
    const step = this.lines.steps.at(-1);
    if (!step || !this.canDecide()) return;
    const line = this.lines.get(step.line);
    const restored = line && { line: line.id, name: line.name, before: markedParts(line), after: step.before };
    this.record({ kind: "undo", undoes: step.id, ...restored, next: line?.id ?? this.cardId });
    this.say(`Undone: ${line?.name ?? counted(step.count, "line")}.`);
  }

  retrain() {
    this.awaitingRefit = true;
    this.record({ kind: "refit", next: null });
  }

  openNotes(id) {
    const line = this.lines.get(id);
    if (!line || !this.canDecide()) return;
    this.root.appendChild(notesDialog(line, this.screen.choices, (change) => this.mark(id, change))).showModal();
  }

  // The second click of a double click would land on whichever line came next.
  clicked(click, action) {
    if (click.detail <= 1) action();
    // Left focused, the button would fire again on Enter or the space bar.
    if (click.detail) click.currentTarget?.blur();
  }

  pressed(press) {
    const target = press.composedPath()[0];
    const typing = target.isContentEditable || target.matches?.("input, textarea, select, [role=combobox]");
    const covered = this.root.querySelector("dialog") || document.querySelector("[role=dialog], [role=menu]");
    if (press.repeat && target.matches?.(".desk button") && press.key === "Enter") press.preventDefault();
    if (typing || covered || !this.screen || press.ctrlKey || press.metaKey || press.altKey || press.shiftKey && press.key !== "/") return;
    const action = {
      a: () => this.decideCard("accept"),
      x: () => this.decideCard("reject"),
      h: () => this.decideCard("hold"),
      u: () => this.undo(),
      n: () => this.openNotes(this.cardId),
      l: () => this.openNotes(this.lines.steps.at(-1)?.line),
      "/": () => this.table.search.select(),
      arrowdown: () => this.step(1),
      arrowup: () => this.step(-1),
    }[press.key?.toLowerCase()];
    if (!action) return;
    press.preventDefault();
    if (press.repeat) return;
    // Whoever uses the keys is not aiming with the pointer, wherever it rests.
    this.table.aimingUntil = 0;
    action();
  }
}

export default mountOnce(Desk);
