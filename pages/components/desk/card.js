// The card: the line in view, each trait against the cohort, and the buttons that decide it.

import { element, keyHint, redraw } from "../browser/dom.js";
import { counted, merit, percent, signed, spaced } from "../browser/format.js";
import { decisionButtons, VERDICTS, verdictChip } from "../browser/verdicts.js";
import { shownParts } from "./lines.js";

const BAR_RANGE = 3; // standard deviations to either side

const reason = ([text, weight]) =>
  element("li", {}, element(`b.${weight > 0 ? "for" : "against"}`, { role: "img", "aria-label": weight > 0 ? "For:" : "Against:" }, weight > 0 ? "+" : "−"), text);

const lastStage = ({ label, values }) => [
  element("h3", {}, `Last stage: ${label}`),
  element("dl", {}, values.map(([trait, value]) => element("div", {}, element("dt", {}, spaced(trait)), element("dd", {}, value)))),
];

const barPlace = (score) => 50 + (50 * Math.max(-BAR_RANGE, Math.min(BAR_RANGE, score))) / BAR_RANGE;

// One trait's row. Its name and the checks' marks stay from line to line.
class Gauge {
  constructor(trait, column, checkLines) {
    Object.assign(this, { trait, column, filling: element("i"), value: new Text(), accuracy: element("small.accuracy", { title: "Expected accuracy of this predicted value" }) });
    const ticks = checkLines.filter((check) => check.scores[column] != null).map((check) =>
      element("i.tick", { style: `left:${barPlace(check.scores[column])}%`, title: `${check.name}: ${check.values[column]}` }));
    const better = { 1: "Higher is better", "-1": "Lower is better", 0: "No good direction" }[trait.direction];
    this.bar = element("span.bar", {}, this.filling, ticks);
    this.cells = [element("span.trait", { title: `${trait.heading}. ${better}.` }, spaced(trait.name)), this.bar, element("span.value", {}, this.value, this.accuracy)];
  }

  show(line) {
    const [score, value, accuracy] = [line.scores, line.values, line.accuracies].map((row) => row[this.column]);
    const [from, to] = [barPlace(Math.min(score, 0)), barPlace(Math.max(score, 0))];
    this.bar.title = score == null ? "No value" : `${signed(score)} standard deviations`;
    this.filling.className = merit(score, this.trait);
    this.filling.style.cssText = `left:${from}%;width:${to - from}%`;
    this.value.data = value;
    this.accuracy.hidden = accuracy == null;
    if (accuracy != null) this.accuracy.textContent = `accuracy ${accuracy.toFixed(2)}`;
  }
}

export class Card {
  constructor(desk) {
    this.desk = desk;
    this.head = element("header");
    this.body = element("div.body", { tabindex: 0, role: "group", "aria-label": "The line's traits" });
    this.parts = Object.fromEntries(["marks", "traits", "legend", "earlier", "why", "basis"].map((name) => [name, element(`div.${name}`)]));
    const verdicts = decisionButtons((click, change) => desk.clicked(click, () => desk.decide(change)), true);
    this.buttons = verdicts.querySelectorAll("button");
    this.note = element("button.link", { onclick: () => desk.openNotes(desk.lines.get(desk.cardId)) }, "Reason or note", keyHint("N"));
    this.last = element("span.last");
    const footer = element("footer", {}, desk.offer.root, verdicts, element("div.under", {}, this.note, this.last));
    this.root = element("section.card", { "aria-label": "Line in view" }, this.head, this.body, footer);
  }

  draw(lines, line) {
    const { traits, checks, base, baseSentence, why, basis } = lines.screen;
    for (const button of [...this.buttons, this.note]) button.disabled = !line || !this.desk.canDecide();
    this.drawLast(lines);
    if (!line) {
      const [title, advice, working] = this.desk.whyNoCard();
      redraw(this.head, title, () => element("h2.empty", {}, title));
      return redraw(this.body, advice, () => [element("p.muted", {}, advice), working && element("div.spinner")]);
    }
    const content = shownParts(line);
    const label = line.verdict ? "Decided line" : this.desk.picked ? "Chosen line" : "Recommended line";
    redraw(this.head, [label, content], () => this.heading(label, line));
    const { parts } = this;
    redraw(this.body, null, () => Object.values(parts));
    redraw(parts.marks, content, () => this.marks(lines, line));
    const checkLines = checks.map((id) => lines.get(id));
    redraw(parts.traits, [traits, checkLines.map(shownParts)], () => (this.gauges = traits.map((trait, column) => new Gauge(trait, column, checkLines))).map((gauge) => gauge.cells));
    for (const gauge of this.gauges) gauge.show(line);
    redraw(parts.legend, [traits.length, checks.length, base, baseSentence], () => traits.length ? [
      `${baseSentence} Bars start at ${base ?? "the cohort’s mean"}. `,
      checks.length ? [element("i.tick"), " check."] : null,
    ] : "This cohort has no values yet.");
    redraw(parts.earlier, line.lastStage, () => line.lastStage && lastStage(line.lastStage));
    const reasons = why?.[line.id] ?? [];
    redraw(parts.why, reasons, () => (reasons.length ? [element("h3", {}, "Why"), element("ul", {}, reasons.map(reason))] : null));
    redraw(parts.basis, basis, () => basis);
  }

  heading(label, line) {
    const sibs = line.sibs && Object.keys(VERDICTS).reverse().filter((verdict) => line.sibs[verdict])
      .map((verdict) => `${line.sibs[verdict]} ${VERDICTS[verdict].done.toLowerCase()}`);
    return [
      element("div.who", {}, element("span.label", {}, label), element("h2.name", {}, line.name)),
      line.own != null && element("div.score.own", { title: "Your own weighted index" }, element("span.label", {}, "Your index"), element("strong", {}, signed(line.own))),
      element("div.score", { title: "The probability that you accept this line" },
        element("span.label", {}, "Breeder index"), element("strong.index", {}, percent(line.index))),
      element("div.family", {},
        element("div", {}, [line.family && `Family ${line.family}`, line.cross !== line.family && line.cross].filter(Boolean).join(" · ")),
        line.sibs?.all ? element("div.sibs", {}, `${counted(line.sibs.all, "sib")}: ${sibs.join(", ") || "none decided yet"}`) : null,
        element("button.link.record", { onclick: (click) => this.desk.clicked(click, () => this.desk.askForRecord()), title: "Its results, pedigree, sibs and earlier decisions" },
          line.tested ? `Record: ${line.tested}` : "Record", keyHint("I"))),
    ];
  }

  marks(lines, line) {
    const rescue = { tags: [...line.tags, lines.screen.choices.rescued] };
    return [
      verdictChip(line),
      line.verdict && line.by && line.by !== lines.screen.user && element("span.chip", {}, `by ${line.by}`),
      [line.reason, ...line.tags].filter(Boolean).map((text) => element("span.chip", {}, text)),
      line.breaks.map((rule) => element("span.chip.reject", {}, rule)),
      lines.tabOf(line) === "aside" && element("button.link", { onclick: () => this.desk.canDecide() && this.desk.mark(this.desk.lines.get(line.id), rescue) }, "Rescue"),
      line.attributes.map(([column, value]) => value && element("span.chip.plain", { title: column }, `${column}: ${value}`)),
      line.note && element("p.note", {}, line.note),
    ];
  }

  drawLast(lines) {
    const last = lines.get(lines.steps.at(-1)?.line);
    redraw(this.last, last ? [last.name, last.verdict] : null, () => last?.verdict &&
      element("button.link", { onclick: () => this.desk.openNotes(this.desk.lines.get(last.id)), title: "Add a reason or note to your last decision" },
        element("span", {}, `${VERDICTS[last.verdict].done} ${last.name}`), keyHint("L")));
  }
}
