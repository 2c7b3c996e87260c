// The card: both parents, the progeny's spread in each trait against the checks, and the buttons that decide it.

import { element, keyHint, redraw } from "../browser/dom.js";
import { counted, fixed, number, percent, signed, spaced } from "../browser/format.js";
import { decisionButtons, verdictChip } from "../browser/verdicts.js";

const SIDES = ["female", "male"];
const BELL_REACH = 3; // standard deviations to either side
const BELL = `polygon(${Array.from({ length: 31 }, (_, at) => `${(at / 0.3).toFixed(1)}% ${(100 - 100 * Math.exp(-((BELL_REACH * (at / 15 - 1)) ** 2) / 2)).toFixed(1)}%`)}, 100% 100%, 0 100%)`;

function traitRow(trait, column, cross, parents) {
  const { mean, sd, best } = Object.fromEntries(["mean", "sd", "best"].map((part) => [part, cross.figures[part][column]]));
  const [low, high] = trait.range;
  const place = (value) => (100 * (value - low)) / (high - low);
  const pinned = (value) => `left:${Math.max(0, Math.min(100, place(value)))}%`;
  const written = (value) => fixed(value, trait.decimals);
  const width = Math.max(place(mean + BELL_REACH * sd) - place(mean - BELL_REACH * sd), 2);
  const [least, most] = trait.limits;
  const parent = (side, at) => {
    const value = parents[cross.pair[at]].values[column];
    return element(`i.parent.${side}`, { style: pinned(value), title: `${cross.pair[at]}: ${written(value)}` });
  };
  const checks = trait.checks.map(([name, value]) => `${name} ${written(value)}`);
  const described = [...cross.pair.map((name) => `${name} ${written(parents[name].values[column])}`), ...checks].join(", ");
  return [
    element("span.trait", {}, spaced(trait.name)),
    element("span.spread", { role: "img", "aria-label": described },
      element("span.field", {},
        element(`i.bell.${trait.direction > 0 ? "up" : "down"}`, { style: `left:${place(mean) - width / 2}%;width:${width}%;clip-path:${BELL}` }),
        least != null && element("i.barred", { style: `left:0;right:${100 - place(least)}%`, title: `Under your limit of ${written(least)}` }),
        most != null && element("i.barred", { style: `left:${place(most)}%;right:0`, title: `Over your limit of ${written(most)}` })),
      trait.checks.map(([, value], at) => element("i.tick", { style: pinned(value), title: checks[at] })),
      SIDES.map(parent)),
    element("span.value", {}, `${written(mean)} ± ${written(sd)}`, element("small.accuracy", {}, `best tenth ${written(best)}`)),
  ];
}

export class CrossCard {
  constructor(desk) {
    this.desk = desk;
    this.head = element("header");
    this.body = element("div.body", { tabindex: 0, role: "group", "aria-label": "The progeny's traits" });
    this.verdicts = decisionButtons((click, change) => desk.clicked(click, () => desk.decide(change)), true, ["reject", "accept"]);
    this.note = element("button.link", { onclick: () => desk.openNotes(desk.inView()) }, "Reason or note", keyHint("N"));
    this.swap = element("button.link", { onclick: () => desk.swap() }, "Swap female and male", keyHint("S"));
    const footer = element("footer", {}, this.verdicts, element("div.under", {}, this.note, this.swap));
    this.root = element("section.card", { "aria-label": "Cross in view" }, this.head, this.body, footer);
  }

  draw(plan, cross) {
    for (const button of this.root.querySelectorAll("footer button")) button.disabled = !cross || !this.desk.canDecide();
    this.swap.disabled ||= Boolean(cross.verdict);
    if (!cross) {
      const [title, advice] = this.desk.whyNoCard();
      redraw(this.head, title, () => element("h2.empty", {}, title));
      return redraw(this.body, advice, () => element("p.muted", {}, advice));
    }
    const { screen } = plan;
    const label = cross.verdict ? "Decided cross" : plan.proposes(cross.id) ? "Proposed cross" : plan.events.length ? "Undecided cross" : "Not in the plan";
    const uses = plan.uses();
    const content = [label, { ...cross, known: null, follows: null }, cross.pair.map((name) => screen.parents[name]), cross.pair.map((name) => uses.get(name)), screen.traits, screen.wanted];
    redraw(this.head, content, () => this.heading(label, cross, screen));
    redraw(this.body, content, () => [this.marks(cross, screen), cross.figures && this.progeny(cross, screen, uses)]);
  }

  heading(label, cross, { parents }) {
    const parent = (side, at) => element("div.side", {},
      element(`i.parent.${side}`, { role: "img", "aria-label": side, title: side }),
      element("b", {}, cross.pair[at]), element("small", { title: parents[cross.pair[at]].origin }, parents[cross.pair[at]].origin));
    return [
      element("div.who", {}, element("span.label", {}, label), element("h2.pair", { "aria-label": cross.name }, SIDES.map(parent))),
      element("div.score", { title: "The share of this cross's progeny that you would accept, within your limits and with the required genes" },
        element("span.label", {}, "You would accept"), element("strong.index", {}, percent(cross.figures?.share))),
    ];
  }

  marks(cross, screen) {
    return element("div.marks", {},
      verdictChip(cross),
      cross.verdict === "accept" && cross.family && element("span.chip", {}, `Family ${cross.family}`),
      cross.verdict && cross.by && cross.by !== screen.user && element("span.chip", {}, `by ${cross.by}`),
      [cross.reason, ...cross.tags].filter(Boolean).map((text) => element("span.chip", {}, text)),
      cross.cautions.map((text) => element("span.chip.reject", {}, text)),
      cross.note && element("p.note", {}, cross.note));
  }

  progeny(cross, { traits, parents, genes, wanted }, uses) {
    const { toRaise, merit, coancestry, carriers } = cross.figures;
    const fact = (name, value) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
    const key = (mark, words) => element("span", {}, element(mark), words);
    return [
      element("div.traits", {}, traits.map((trait, column) => traitRow(trait, column, cross, parents))),
      element("div.legend", {},
        key("i.parent.female", "female"), key("i.parent.male", "male"),
        traits.some((trait) => trait.checks.length) && key("i.tick", "check"),
        key("i.best", "best tenth"),
        traits.some((trait) => trait.limits.some((end) => end != null)) && key("i.barred", "outside your limit")),
      element("dl.facts", {},
        fact(`Progeny to raise for ${counted(wanted, "acceptable line")}`, toRaise == null ? "too many" : number(toRaise)),
        fact("Best tenth on your index, against the cohort", `${signed(merit)} SD`),
        genes.length ? fact(`Progeny with ${genes.join(" and ")}`, percent(carriers)) : null,
        fact("The parents' coancestry", fixed(coancestry, 2)),
        fact("The plan's crosses with each parent", cross.pair.map((name) => uses.get(name) ?? 0).join(" and "))),
      element("div.basis", {}, "Spreads are less sure than means. Those of predicted values are narrower than the true ones."),
    ];
  }
}
