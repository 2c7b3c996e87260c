// Rows to decide one by one. A row keeps its place when it is decided, and shows what the outbox holds.

import { DecidingScreen } from "../browser/deciding.js";
import { element, keyHint, redraw, shadeOverflow } from "../browser/dom.js";
import { merit, number, percent, spaced } from "../browser/format.js";
import { mountOnce } from "../browser/mount.js";
import { DECISIONS, DESTINATIONS, said, VERDICTS, verdictChip } from "../browser/verdicts.js";

// A row's tick keeps the line's destination, or else takes the one that all who accepted it gave.
function ticked(line, verdict) {
  const wanted = new Set(line.sides.map((side) => side.destination).filter(Boolean));
  return verdict === "accept" && !line.destination && wanted.size === 1 ? { verdict, destination: [...wanted][0] } : { verdict };
}

class Ballot extends DecidingScreen {
  constructor(delivery) {
    super(delivery);
    Object.assign(this, { wish: {}, steps: [], cursor: 0 });
    this.tabs = element("div.tabs", { role: "tablist" });
    this.progress = element("strong");
    this.undoButton = element("button.quiet", { onclick: (click) => this.clicked(click, () => this.undo()) }, "Undo");
    this.about = element("div.about");
    // The rows are one stop for the Tab key; the arrow keys move among them.
    this.sheet = element("div.sheet", { tabindex: 0, role: "group", "aria-label": "Lines" });
    shadeOverflow(this.sheet);
    const hints = [["↑↓", "line"], ...DECISIONS.map(({ key, label }) => [key, label.toLowerCase()]), ["N", "reason or note"], ["U", "undo"]];
    this.hints = element("p.keys", {}, hints.map(([key, what]) => [keyHint(key), ` ${what} `]));
    this.outdated = element("p.outdated", {}, "These selections have changed since the lines were grouped. ",
      element("button.link", { onclick: () => this.regroup() }, "Group them again"));
    const bar = element("div.top", {}, this.tabs, this.progress, this.undoButton, this.saved);
    this.root = element("div.desk.ballot", {}, bar, this.about, this.sheet, this.hints, this.outdated, this.messages, this.toast);
    this.outdated.hidden = true;
  }

  view() {
    return { ...this.wish, position: this.screen?.position };
  }

  canDecide() {
    return super.canDecide() && this.screen.deciding;
  }

  take(screen) {
    const rows = (each) => `${each?.tab} ${each?.lines.map((line) => line.id)}`;
    if (rows(screen) !== rows(this.screen)) this.cursor = this.sheet.scrollTop = 0;
    if (!screen.outdated) this.wish.regroup = false;
    this.screen = screen;
  }

  // The line at that place, as it stands once the outbox has been delivered.
  line(at) {
    const line = this.screen.lines[at];
    const unsent = this.unsent().filter((event) => event.line === line?.id);
    return line && { ...line, ...unsent.findLast((event) => event.after)?.after, follows: unsent.map((event) => event.id) };
  }

  // Giving a line the verdict that it has confirms it.
  mark(line, change) {
    const event = this.record(this.markOf(line, change));
    if (event) this.steps.push(event);
    this.changed();
    return event;
  }

  decide(change) {
    const line = this.line(this.cursor);
    if (line && this.mark(line, change)) this.moveTo(this.cursor + 1);
  }

  undo() {
    if (!this.steps.length || !this.canDecide()) return;
    const { id, line, name, before, after } = this.steps.at(-1);
    if (this.record({ kind: "undo", undoes: id, line, name, before: after, after: before })) this.steps.pop();
    const at = this.screen.lines.findIndex((each) => each.id === line);
    this.moveTo(at < 0 ? this.cursor : at);
  }

  moveTo(at) {
    this.cursor = Math.max(Math.min(at, this.screen.lines.length - 1), 0);
    this.changed();
    this.sheet.querySelector("tr.viewed")?.scrollIntoView({ block: "nearest" });
  }

  keys() {
    if (!this.canDecide()) return {};
    return {
      n: () => this.openNotes(this.line(this.cursor)),
      arrowdown: () => this.moveTo(this.cursor + 1),
      arrowup: () => this.moveTo(this.cursor - 1),
    };
  }

  regroup() {
    this.wish.regroup = true;
    this.delivery.sendSoon();
  }

  show(tab, page) {
    this.wish = { tab, page };
    this.delivery.sendSoon();
  }

  draw() {
    const { screen } = this;
    const { start, size, all } = screen.paging;
    redraw(this.tabs, [screen.tabs, screen.tab], () =>
      screen.tabs.map(({ title, count }) =>
        element("button", { role: "tab", "aria-selected": `${title === screen.tab}`, onclick: () => this.show(title, 0) },
          title, " ", element("small", {}, number(count)))));
    redraw(this.about, [screen.tab, screen.explanation, screen.baseSentence, screen.paging], () => {
      const turn = (label, by, possible) =>
        element("button.quiet", { disabled: !possible, onclick: () => this.show(screen.tab, start / size + by) }, label);
      const range = `${number(start + 1)}–${number(Math.min(start + size, all))} of ${number(all)}`;
      return [element("p.muted", {}, `${screen.explanation} ${screen.baseSentence}`), all > size && [element("small", {}, range), turn("Previous", -1, start > 0), turn("Next", 1, start + size < all)]];
    });
    // Nothing that anybody's decision changes is in here, so no row is rebuilt under the pointer.
    const rows = screen.lines.map(({ id, values, index, remark }) => [id, values, index, remark]);
    redraw(this.sheet, [screen.sides, screen.traits, screen.checks, this.canDecide(), screen.deciding, rows], () => this.table());
    this.sheet.querySelectorAll("tbody tr").forEach((row, at) => this.drawRow(row, at));
    this.progress.textContent = screen.progress;
    this.undoButton.disabled = !this.steps.length;
    this.undoButton.hidden = this.saved.hidden = this.hints.hidden = !this.canDecide();
    this.outdated.hidden = !screen.outdated;
  }

  drawRow(row, at) {
    const line = this.line(at);
    row.querySelectorAll("td.side").forEach((cell, place) => {
      const side = line.sides[place];
      redraw(cell, side, () => [verdictChip(side) || element("small", {}, "not reviewed"), " ", element("small", {}, said(side))]);
    });
    if (!this.screen.deciding) return;
    row.className = [line.verdict, at === this.cursor && this.canDecide() && "viewed"].filter(Boolean).join(" ");
    row.toggleAttribute("data-touched", this.steps.some((step) => step.line === line.id));
    const words = [DESTINATIONS[line.destination]?.label, said(line)].filter(Boolean).join(" · ");
    Object.assign(row.querySelector("td.said"), { textContent: words, title: words });
    for (const button of row.querySelectorAll("td.actions button")) {
      button.setAttribute("aria-pressed", button.classList.contains(line.verdict));
    }
  }

  table() {
    const { lines, checks, sides, traits, indexed, deciding } = this.screen;
    if (!lines.length) return element("p.foot", {}, "No line is in this group.");
    const remarked = lines.some((line) => line.remark);
    const head = element("tr", {},
      element("th.name", {}, "Line"),
      sides.map((side) => element("th.words", {}, side)),
      remarked && element("th.words", {}, "Remark"),
      indexed && element("th", {}, "Breeder index"),
      traits.map((trait) => element("th", { title: trait.heading }, spaced(trait.name))),
      deciding && [element("th.words", {}, "Note"), element("th.actions", {}, sides.length ? "Settled" : "Decision")]);
    const checkRow = (check) => element("tr.check", {},
      element("td.name", {}, check.name, element("small", {}, "check")),
      element("td.words", { colspan: sides.length + remarked + indexed }),
      check.values.map((value) => element("td", {}, value)),
      deciding && [element("td"), element("td.actions")]);
    const act = (at, action) => (click) => {
      this.cursor = at;
      this.clicked(click, () => action(this.line(at)));
    };
    const button = (line, at, verdict, { label }) =>
      element(`button.${verdict}`, { title: label, "aria-label": `${label} ${line.name}`, tabindex: -1, disabled: !this.canDecide(), onclick: act(at, (now) => this.mark(now, ticked(now, verdict))) });
    const name = (line, at) => this.canDecide()
      ? element("button.link", { title: "Reason or note", tabindex: -1, onclick: act(at, (now) => this.openNotes(now)) }, element("b", {}, line.name))
      : element("b", {}, line.name);
    const row = (line, at) => element("tr", {},
      element("td.name", {}, name(line, at), line.family && element("small", {}, line.family)),
      sides.map(() => element("td.words.side")),
      remarked && element("td.words", {}, line.remark),
      indexed && element("td.index", {}, percent(line.index)),
      traits.map((trait, column) => element(`td.${Math.abs(line.scores[column]) >= 1 ? merit(line.scores[column], trait) : ""}`, {}, line.values[column])),
      deciding && [element("td.said"), element("td.actions", {}, Object.entries(VERDICTS).map((choice) => button(line, at, ...choice)))]);
    return element("table", {}, element("thead", {}, head, checks.map(checkRow)), element("tbody", {}, lines.map(row)));
  }
}

export default mountOnce(Ballot);
