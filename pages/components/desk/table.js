// The table of the other lines. While a pointer is aiming at it, its rows keep their places.

import { SETTLE_MS } from "../browser/deciding.js";
import { element, redraw, shadeOverflow } from "../browser/dom.js";
import { counted, merit, number, percent, signed, spaced } from "../browser/format.js";
import { DESTINATIONS, VERDICTS } from "../browser/verdicts.js";
import { shownParts } from "./lines.js";

const TABS = { next: "Up next", hold: "Held", accept: "Accepted", reject: "Rejected", aside: "Set aside" };
const PAGE_ROWS = 40;
const TOUCH_HOLD_MS = 2500;

export class Table {
  constructor(desk) {
    Object.assign(this, { desk, tab: "next", query: "", limit: PAGE_ROWS, ids: [], rows: new Map(), aimingUntil: 0, movedAt: -Infinity });
    this.tabs = Object.keys(TABS).map((tab) => element("button", { role: "tab", onclick: () => this.look(tab, "") }));
    this.search = element("input", {
      type: "search", placeholder: "Find a line, family or note", "aria-label": "Find a line or family",
      oninput: () => this.look(this.tab, this.search.value),
      onkeydown: (press) => this.searchKey(press),
    });
    this.reorder = element("button.link.reorder", { onclick: () => this.release() }, "Show the new order");
    this.head = element("thead");
    this.body = element("tbody");
    this.foot = element("p.foot");
    const aim = (pointer) => (this.aimingUntil = pointer.pointerType === "touch" ? performance.now() + TOUCH_HOLD_MS : Infinity);
    this.scroller = element("div.scroller", {
      onpointermove: (pointer) => (pointer.movementX || pointer.movementY) && aim(pointer),
      onpointerenter: aim,
      onpointerdown: aim,
      onpointerleave: (pointer) => pointer.pointerType !== "touch" && this.release(),
      onscroll: () => this.askForMore(),
    }, element("table", {}, this.head, this.body), this.foot);
    shadeOverflow(this.scroller);
    const bar = element("div.tabs", {}, element("div", { role: "tablist" }, this.tabs), this.reorder, this.search);
    this.root = element("section.table", { "aria-label": "Other lines" }, bar, this.scroller);
  }

  aiming = () => performance.now() < this.aimingUntil;
  showsQueue = () => this.tab === "next" && !this.query.trim();

  release() {
    this.aimingUntil = 0;
    this.desk.draw();
  }

  look(tab, query) {
    Object.assign(this, { tab, query, limit: PAGE_ROWS, ids: [], openFirst: false });
    this.search.value = query;
    this.scroller.scrollTop = 0;
    this.desk.delivery.sendSoon();
    this.release();
  }

  searchKey(press) {
    if (press.key === "Escape") this.look(this.tab, "");
    if (press.key === "Enter") this.openFirst = true;
    if (press.key === "Escape" || press.key === "Enter") this.search.blur();
    this.desk.draw();
  }

  askForMore() {
    const { scrollTop, clientHeight, scrollHeight } = this.scroller;
    if (this.more && this.ids.length >= this.limit - 10 && scrollTop + 2 * clientHeight > scrollHeight) {
      this.limit += PAGE_ROWS;
      this.desk.delivery.sendSoon();
    }
  }

  // The lines that belong here now, or null until the server has answered a new search or tab.
  wanted(lines) {
    if (this.showsQueue()) return lines.queue().filter((id) => id !== this.desk.cardId);
    const { list } = lines.screen;
    if (list.tab !== this.tab || list.query !== this.query) return null;
    return this.query.trim() ? list.ids : lines.listed(this.tab);
  }

  // The line that Enter in the search box asks for, once the answer is in.
  takeFound(lines) {
    const found = this.openFirst && this.wanted(lines);
    if (!found) return undefined;
    this.openFirst = false;
    return found.find((id) => lines.get(id).name.toLowerCase() === this.query.trim().toLowerCase()) ?? found[0];
  }

  place(lines, wanted) {
    const earlier = this.ids.filter((id) => lines.get(id));
    const exhausted = this.showsQueue() && earlier.every((id) => lines.get(id).verdict);
    const held = this.aiming() && earlier.length && !exhausted;
    const ids = held ? [...earlier, ...wanted.filter((id) => !earlier.includes(id))] : wanted;
    if (this.aiming() && this.ids.some((id, place) => id !== ids[place])) this.movedAt = performance.now();
    const open = ids.filter((id) => wanted.includes(id));
    this.reorder.hidden = open.every((id, place) => id === wanted[place]);
    this.ids = ids;
  }

  draw(lines) {
    const wanted = this.wanted(lines);
    this.place(lines, wanted ?? []);
    this.drawTabs(lines);
    const { traits, checks, moreChecks, ownIndex: own } = lines.screen;
    const checkLines = checks.map((id) => lines.get(id));
    redraw(this.head, [traits, own, checkLines.map(shownParts), moreChecks], () => this.heading(traits, own, checkLines, moreChecks));

    // The round's last line is underlined: those below may change when the model retrains.
    const inRound = lines.left - Boolean(this.desk.cardId && !lines.get(this.desk.cardId)?.verdict);
    const open = this.showsQueue() && lines.screen.inRounds ? this.ids.filter((id) => !lines.get(id).verdict) : [];
    const later = new Set(open.slice(Math.max(inRound, 0)));
    const rows = new Map(this.ids.map((id) => [id, this.rows.get(id) ?? element("tr", { "data-line": id })]));
    const look = [this.tab, this.desk.canDecide(), traits.map((trait) => trait.direction).join(), lines.screen.base, own];
    for (const [id, row] of rows) {
      const line = lines.get(id);
      const classes = [line.verdict, later.has(id) && "later", id === open[inRound] && "boundary", id === this.desk.cardId && "viewed"];
      row.className = classes.filter(Boolean).join(" ");
      const { name, family, index, values, verdict, destination, breaks } = line;
      redraw(row, [name, family, line.own, values, verdict, destination, breaks, look], () => this.cells(lines, line, own));
      // Apart, since it changes with every decision and the many cells beside it do not.
      redraw(row.querySelector(".index"), percent(index), () => percent(index));
    }
    for (const [id, row] of this.rows) if (!rows.has(id)) row.remove();
    [...rows.values()].forEach((row, place) => this.body.children[place] === row || this.body.insertBefore(row, this.body.children[place] ?? null));
    this.rows = rows;

    const all = this.showsQueue() ? lines.counts.next - 1 : this.query.trim() ? lines.screen.list.all : lines.counts[this.tab];
    this.more = wanted && all > wanted.length;
    const none = this.query.trim() ? "No line has that in its name, family, cross or notes." : lines.screen.ranked || !this.showsQueue() ? "No lines here." : "";
    this.foot.textContent = !wanted ? "Looking…" : !this.ids.length ? none : this.more ? `${number(all - wanted.length)} more. Scroll on, or find one by name.` : "";
  }

  drawTabs(lines) {
    Object.entries(TABS).forEach(([tab, label], place) => {
      const button = this.tabs[place];
      button.setAttribute("aria-selected", tab === this.tab && !this.query.trim());
      button.hidden = tab === "aside" && !lines.counts.aside && tab !== this.tab;
      redraw(button, lines.counts[tab], () => [`${label} `, element("span.count", {}, number(lines.counts[tab]))]);
    });
  }

  heading(traits, own, checkLines, moreChecks) {
    const arrow = (trait) => ({ 1: "\u00a0↑", "-1": "\u00a0↓", 0: "" })[trait.direction];
    return [
      element("tr", {},
        element("th.name", {}, "Line"), element("th", { title: "The probability that you accept the line" }, "Index"), own && element("th", {}, "Your index"),
        traits.map((trait) => element("th", { title: trait.heading }, spaced(trait.name), element("span.muted", {}, arrow(trait)))),
        element("th.actions", {}, "Decide")),
      checkLines.map((check) => element("tr.check", {},
        element("td.name", {}, check.name), element("td", {}, "check"), own && element("td", {}, signed(check.own)),
        check.values.map((value) => element("td", {}, value)), element("td.actions"))),
      moreChecks ? element("tr.check", {}, element("td.more", { colspan: traits.length + own + 3 }, `${counted(moreChecks, "more check")} under Explore`)) : null,
    ];
  }

  cells(lines, line, own) {
    const act = (action) => (click) => performance.now() - this.movedAt > SETTLE_MS && this.desk.clicked(click, action);
    const tint = (score, trait) => (Math.abs(score) >= 1 ? merit(score, trait) : "");
    const beside = this.tab === "aside" && line.breaks.length ? line.breaks.join("; ") : line.family;
    return [
      element("td.name", {},
        element("button.link", { onclick: () => this.desk.pick(line.id), title: "Show on the card" }, line.name),
        DESTINATIONS[line.destination] && element("span.chip.accept", {}, DESTINATIONS[line.destination].label),
        element("small", { title: beside }, beside)),
      element("td.index"),
      own && element("td", {}, signed(line.own)),
      lines.screen.traits.map((trait, column) => element(`td.${tint(line.scores[column], trait)}`, {}, line.values[column])),
      element("td.actions", {}, Object.entries(VERDICTS).map(([verdict, { label }]) =>
        element(`button.${verdict}`, {
          "aria-label": `${label} ${line.name}`, title: label, "aria-pressed": String(line.verdict === verdict),
          disabled: !this.desk.canDecide(), onclick: act(() => this.desk.mark(this.desk.lines.get(line.id), { verdict })),
        }))),
    ];
  }
}
