// What the desks and the ballot share: turning keys into events for the outbox, saying whether they are saved,
// and telling what colleagues have done.

import { afterNextFrame, element, redraw } from "./dom.js";
import { counted, number } from "./format.js";
import { notesDialog } from "./notes.js";
import { connection, isCovered, scrolled } from "./streamlit.js";
import { DECISIONS, markedAfter, markedParts, VERDICTS } from "./verdicts.js";

export const HEARTBEAT_MS = 2000;
export const SETTLE_MS = 400; // a click this soon after rows have moved under the pointer was aimed at another line
const STALLED_MS = 3000;
const HELD_UP_MS = 8000;
const HELD_UP = "Saving is held up: the app has stopped, or its database is locked by another program or a long import. Your decisions wait in this browser.";
const NO_STORAGE = "Nothing was recorded: this browser cannot store anything. Allow site data, or free some disk space.";

// A subclass has root, view(), take(screen), draw(), keys(), decide(change), mark(line, change) and undo().
export class DecidingScreen {
  constructor(delivery) {
    Object.assign(this, { delivery, outbox: delivery.outbox, nouns: ["line"], notices: [], movedAt: -Infinity });
    this.held = this.outbox.held().length;
    this.saved = element("div.saved", { role: "status" });
    this.messages = element("div.messages");
    this.toast = element("div.toast", { role: "status" });
    this.listeners = new AbortController();
    addEventListener("keydown", (press) => this.pressed(press), { signal: this.listeners.signal, capture: true });
  }

  close() {
    this.listeners.abort();
  }

  quietMs() {
    return document.hidden ? Infinity : HEARTBEAT_MS;
  }

  canDecide() {
    return Boolean(this.screen) && !this.screen.finished && !this.screen.viewOnly;
  }

  // This selection's events that are on their way.
  unsent(screen = this.screen) {
    const here = (event) => event.selection === screen?.selection && (event.database ?? screen.database) === screen.database;
    return this.outbox.waiting().filter(here);
  }

  receive({ screen }) {
    if (screen) {
      const fresh = screen.news.filter((event) => event.position > this.screen?.position);
      this.tellOfOthers(fresh.filter((event) => event.sender !== this.outbox.sender));
      // A line may stay on show after its screen has gone, as it does in a dialog.
      const known = { database: screen.database, seen: screen.seen, dataVersion: screen.dataVersion };
      for (const line of Object.values(screen.lines)) line.known = known;
      this.take(screen);
    }
    this.changed();
  }

  changed() {
    // The list of decisions that could not be applied stands above the screen, and moves it.
    const held = this.outbox.held().length;
    if (held !== this.held) [this.held, this.movedAt] = [held, performance.now()];
    if (this.screen) this.draw();
    this.tick();
    if (!this.fit) return;
    this.fit();
    // The courier may draw after the desk.
    afterNextFrame(this.fit);
  }

  // A desk fills the window, so that the buttons and the progress never scroll away.
  fillWindow(card) {
    const fit = () => {
      const [desk, top] = [this.root, card].map((part) => `${Math.round(part.getBoundingClientRect().top + scrolled())}px`);
      this.root.style.setProperty("--above", desk);
      this.root.style.setProperty("--above-card", top);
    };
    addEventListener("resize", fit, { signal: this.listeners.signal });
    this.fit = fit;
  }

  tellOfOthers(news) {
    for (const { by, overruled, count, name, verdict } of news.filter((event) => event.overruled.length)) {
      const what = count === 1 && overruled[0] === name ? `: it is now ${VERDICTS[verdict].done.toLowerCase()}` : "";
      this.notices.push(`${by} changed your decision on ${overruled.join(", ")}${what}.`);
    }
    const last = news.findLast((event) => event.count || event.undo);
    if (!last) return;
    const who = last.by !== this.screen.user ? last.by : last.sender ? "In another tab you" : "You";
    const what = last.undo ? "undid a decision" : last.count > 1 ? `decided ${counted(last.count, ...this.nouns)}` : `${VERDICTS[last.verdict].done.toLowerCase()} ${last.name}`;
    this.say(`${who} ${what}.`);
  }

  say(text) {
    this.toast.textContent = text;
    clearTimeout(this.toastTimer);
    this.toastTimer = setTimeout(() => (this.toast.textContent = ""), 6000);
  }

  tick() {
    const [waiting, silentMs] = [this.outbox.waiting().length, this.delivery.silentMs()];
    const trouble = this.delivery.trouble || (waiting && silentMs > HELD_UP_MS ? HELD_UP : "");
    let state = ["ok", "All saved"];
    if (waiting) state = trouble || silentMs > STALLED_MS ? ["failing", `${number(waiting)} not saved yet, kept in this browser`] : ["busy", "Saving…"];
    else if (this.held) state = ["failing", `${number(this.held)} not saved yet, see above`];
    else if (silentMs > STALLED_MS) state = ["busy", "Waiting for the app"];
    redraw(this.saved, state, () => {
      this.saved.dataset.state = state[0];
      return state[1];
    });
    const standing = [this.screen?.warning, this.screen?.narrowing].filter(Boolean);
    redraw(this.messages, [trouble, this.notices, standing], () => [
      trouble && element("p.error", { role: "alert" }, trouble),
      this.notices.length ? element("p.error", { role: "alert" }, this.notices.join("\n"), element("button.link", { onclick: () => (this.notices = []) }, "Dismiss")) : null,
      standing.map((text) => element("p", {}, text)),
    ]);
  }

  // Returns the event as it is kept, or nothing if the browser cannot keep it.
  record(parts) {
    const { database, selection, place, user } = this.screen;
    try {
      const event = this.outbox.add({ database, selection, place, by: user, ...parts });
      this.delivery.sendSoon();
      return event;
    } catch {
      this.notices.push(NO_STORAGE);
      return undefined;
    }
  }

  // The event for a change to a line as the breeder saw it. Only the screens read `before` and `after`.
  markOf(line, change) {
    const { id, name, index, known, follows } = line;
    const after = markedAfter(line, change, this.screen.choices.other);
    return { kind: "mark", line: id, name, index, ...known, follows, ...change, before: markedParts(line), after };
  }

  openNotes(line) {
    if (!line || !this.canDecide()) return;
    // Saved even if the selection is finished meanwhile, so that what was typed is kept.
    this.root.appendChild(notesDialog(line, this.screen, (change) => this.mark(line, change))).showModal();
  }

  // The second click of a double click would land on whichever line came next.
  clicked(click, action) {
    if (click.detail <= 1 && performance.now() - this.movedAt > SETTLE_MS) action();
    // Left focused, the button would fire again on Enter or the space bar.
    if (click.detail) click.currentTarget?.blur();
  }

  pressed(press) {
    const target = press.composedPath()[0];
    const typing = target.isContentEditable || target.matches?.("input, textarea, select, [role=combobox]");
    const covered = connection.signedOut || isCovered() || this.root.querySelector("dialog");
    // On some keyboards the slash and the digits need Shift.
    const modified = press.ctrlKey || press.metaKey || press.altKey || (press.shiftKey && !/^[/\d]$/.test(press.key));
    if (press.repeat && target.matches?.(".desk button") && press.key === "Enter") press.preventDefault();
    if (typing || covered || modified || !this.screen) return;
    const decisions = this.decisions().map(({ key, change }) => [key.toLowerCase(), () => this.canDecide() && this.decide(change)]);
    const action = { ...Object.fromEntries(decisions), u: () => this.undo(), ...this.keys() }[press.key?.toLowerCase()];
    if (!action) return;
    press.preventDefault();
    if (!press.repeat || press.key.startsWith("Arrow")) this.perform(action);
  }

  decisions() {
    return DECISIONS;
  }

  perform(action) {
    action();
  }
}
