// Rows to decide one by one. A row keeps its place when it is decided, and shows what the outbox holds.

import { element, fill, keyHint, redraw, shadeOverflow } from "../browser/dom.js";
import { merit, number, percent, spaced } from "../browser/format.js";
import { mountOnce } from "../browser/mount.js";
import { notesDialog } from "../browser/notes.js";
import { VERDICTS, markedAfter, markedParts, verdictChip } from "../browser/verdicts.js";
import { Outbox, refusal } from "../outbox/outbox.js";

const SLOW_MS = 4000;

const said = (line) => [line.reason, ...line.tags, line.note].filter(Boolean).join(" · ");

class Ballot {
  constructor(parent, reply) {
    this.outbox = new Outbox(reply.outbox, this);
    Object.assign(this, { wish: {}, steps: [], refusals: [], cursor: 0 });
    this.tabs = element("div.tabs", { role: "tablist" });
    this.progress = element("strong");
    this.undoButton = element("button.quiet", { onclick: () => this.undo() }, "Undo");
    this.saved = element("span.saved", { role: "status" });
    this.about = element("div.about");
    // The rows are one stop for the Tab key; the arrow keys move among them.
    this.sheet = element("div.sheet", { tabindex: 0, role: "group", "aria-label": "Lines", onkeydown: (press) => this.pressed(press) });
    shadeOverflow(this.sheet);
    const hints = [["↑↓", "line"], ["A", "accept"], ["X", "reject"], ["H", "hold"], ["N", "reason or note"], ["U", "undo"]];
    this.keys = element("p.keys", {}, hints.map(([key, what]) => [keyHint(key), ` ${what} `]));
    this.messages = element("div.messages", { role: "alert" });
    const bar = element("div.top", {}, this.tabs, this.progress, this.undoButton, this.saved);
    this.root = parent.appendChild(element("div.desk.ballot", {}, bar, this.about, this.sheet, this.keys, this.messages));
  }

  view = () => this.wish;
  quietMs = () => Infinity;
  close = () => this.outbox.close();
  canDecide = () => this.screen.deciding && !this.screen.locked;

  receive(reply) {
    this.refusals.push(...this.outbox.settle(reply).map(refusal));
    this.steps = this.steps.filter((step) => !(step.id in reply.refused));
    const [before, { tab, paging }] = [this.screen, reply.screen];
    this.screen = reply.screen;
    this.trouble = reply.trouble;
    if (before?.tab !== tab || before.paging.start !== paging.start) {
      this.cursor = this.sheet.scrollTop = 0;
      if (this.canDecide()) this.sheet.focus({ preventScroll: true });
    }
    this.draw();
  }

  tick() {
    const waiting = this.outbox.events.length;
    const failing = waiting && (this.trouble || this.outbox.silentMs() > SLOW_MS);
    const words = failing ? `${number(waiting)} not saved yet` : waiting ? "Saving…" : "All saved";
    redraw(this.saved, words, () => words);
    this.saved.dataset.state = failing ? "failing" : waiting ? "saving" : "ok";
  }

  // The line at that place, as it stands once the outbox has been delivered.
  line(at) {
    const line = this.screen.lines[at];
    return line && { ...line, ...this.outbox.events.findLast((event) => event.line === line.id && event.after)?.after };
  }

  // Giving a line the verdict that it has confirms it.
  mark(line, change) {
    const { position, dataVersion } = this.screen;
    const before = markedParts(line);
    const after = markedAfter(line, change);
    const event = { kind: "mark", line: line.id, name: line.name, index: line.index, position, dataVersion };
    this.steps.push(this.outbox.add({ ...event, ...change, before, after }));
    this.draw();
  }

  undo() {
    if (!this.steps.length) return;
    const { id, line, name, before, after } = this.steps.pop();
    this.outbox.add({ kind: "undo", undoes: id, line, name, before: after, after: before });
    const at = this.screen.lines.findIndex((each) => each.id === line);
    this.moveTo(at < 0 ? this.cursor : at);
  }

  openNotes(line) {
    this.root.appendChild(notesDialog(line, this.screen.choices, (change) => this.mark(line, change))).showModal();
  }

  moveTo(at) {
    this.cursor = Math.max(Math.min(at, this.screen.lines.length - 1), 0);
    this.draw();
    this.sheet.querySelector("tr.viewed")?.scrollIntoView({ block: "nearest" });
  }

  pressed(press) {
    const line = this.line(this.cursor);
    if (!line || !this.canDecide() || press.ctrlKey || press.metaKey || press.altKey || press.shiftKey) return;
    const decide = (verdict) => () => {
      this.mark(line, { verdict });
      this.moveTo(this.cursor + 1);
    };
    const action = {
      a: decide("accept"),
      x: decide("reject"),
      h: decide("hold"),
      u: () => this.undo(),
      n: () => this.openNotes(line),
      arrowdown: () => this.moveTo(this.cursor + 1),
      arrowup: () => this.moveTo(this.cursor - 1),
    }[press.key.toLowerCase()];
    if (!action) return;
    press.preventDefault();
    if (!press.repeat || press.key.startsWith("Arrow")) action();
  }

  show(tab, page) {
    this.wish = { tab, page };
    this.outbox.sendSoon();
  }

  draw() {
    const { screen } = this;
    const { start, size, all } = screen.paging;
    redraw(this.tabs, [screen.tabs, screen.tab], () =>
      screen.tabs.map(({ title, count }) =>
        element("button", { role: "tab", "aria-selected": `${title === screen.tab}`, onclick: () => this.show(title, 0) },
          title, " ", element("small", {}, number(count)))));
    redraw(this.about, [screen.tab, screen.explanation, screen.paging], () => {
      const turn = (label, by, possible) =>
        element("button.quiet", { disabled: !possible, onclick: () => this.show(screen.tab, start / size + by) }, label);
      const range = `${number(start + 1)}–${number(Math.min(start + size, all))} of ${number(all)}`;
      return [element("p.muted", {}, screen.explanation), all > size && [element("small", {}, range), turn("Previous", -1, start > 0), turn("Next", 1, start + size < all)]];
    });
    // Nothing that a decision changes is in here, so no row is rebuilt under the pointer.
    const rows = screen.lines.map(({ id, values, index, remark, sides }) => [id, values, index, remark, sides]);
    redraw(this.sheet, [screen.sides, screen.checks, screen.locked, screen.deciding, rows], () => this.table());
    this.sheet.querySelectorAll("tbody tr").forEach((row, at) => this.drawRow(row, at));
    this.progress.textContent = screen.progress;
    this.undoButton.disabled = !this.steps.length;
    this.undoButton.hidden = this.saved.hidden = this.keys.hidden = !this.canDecide();
    fill(this.messages, [...this.refusals, this.trouble].filter(Boolean).map((text) => element("p.error", {}, text)));
    this.tick();
  }

  drawRow(row, at) {
    if (!this.screen.deciding) return;
    const line = this.line(at);
    row.className = [line.verdict, at === this.cursor && this.canDecide() && "viewed"].filter(Boolean).join(" ");
    row.toggleAttribute("data-touched", this.steps.some((step) => step.line === line.id));
    Object.assign(row.querySelector("td.said"), { textContent: said(line), title: said(line) });
    for (const button of row.querySelectorAll("td.actions button")) {
      button.setAttribute("aria-pressed", button.classList.contains(line.verdict));
    }
  }

  table() {
    const { lines, checks, sides, traits, indexed, deciding, locked } = this.screen;
    if (!lines.length) return element("p.foot", {}, "No line is in this group.");
    const remarked = lines.some((line) => line.remark);
    const head = element("tr", {},
      element("th.name", {}, "Line"),
      sides.map((side) => element("th.words", {}, side)),
      remarked && element("th.words", {}, "Remark"),
      indexed && element("th", {}, "Breeder index"),
      traits.map((trait) => element("th", {}, spaced(trait.name))),
      deciding && [element("th.words", {}, "Note"), element("th.actions", {}, sides.length ? "Settled" : "Decision")]);
    const checkRow = (check) => element("tr.check", {},
      element("td.name", {}, check.name, element("small", {}, "check")),
      element("td.words", { colspan: sides.length + remarked + indexed }),
      check.values.map((value) => element("td", {}, value)),
      deciding && [element("td"), element("td.actions")]);
    // The second click of a double click would confirm what the first has decided.
    const act = (at, action) => (click) => {
      this.cursor = at;
      this.sheet.focus({ preventScroll: true });
      if (click.detail <= 1) action(this.line(at));
    };
    const button = (line, at, verdict, { label }) =>
      element(`button.${verdict}`, { title: label, "aria-label": `${label} ${line.name}`, tabindex: -1, disabled: locked, onclick: act(at, (now) => this.mark(now, { verdict })) });
    const name = (line, at) => this.canDecide()
      ? element("button.link", { title: "Reason or note", tabindex: -1, onclick: act(at, (now) => this.openNotes(now)) }, element("b", {}, line.name))
      : element("b", {}, line.name);
    const row = (line, at) => element("tr", {},
      element("td.name", {}, name(line, at), line.family && element("small", {}, line.family)),
      line.sides.map((side) => element("td.words", {}, verdictChip(side) || element("small", {}, "not reviewed"), " ", element("small", {}, said(side)))),
      remarked && element("td.words", {}, line.remark),
      indexed && element("td.index", {}, percent(line.index)),
      traits.map((trait, column) => element(`td.${Math.abs(line.scores[column]) >= 1 ? merit(line.scores[column], trait) : ""}`, {}, line.values[column])),
      deciding && [element("td.said"), element("td.actions", {}, Object.entries(VERDICTS).map((choice) => button(line, at, ...choice)))]);
    return element("table", {}, element("thead", {}, head, checks.map(checkRow)), element("tbody", {}, lines.map(row)));
  }
}

export default mountOnce(Ballot);
