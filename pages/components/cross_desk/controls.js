// Above the card: how far the plan is, the control between gain and diversity, and adding a cross of one's own.

import { element, fill, keyHint, redraw } from "../browser/dom.js";
import { counted, fixed, number, percent, signed } from "../browser/format.js";

const AIMS = ["Most gain now", "Mostly gain", "Gain and diversity", "Mostly diversity", "Most diversity for later"];

const aim = (step, steps) => AIMS[step === 0 ? 0 : step === steps - 1 ? 4 : 1 + Math.floor((3 * (step - 1)) / (steps - 2))];

export class PlanControls {
  constructor(desk) {
    this.desk = desk;
    this.target = element("div.target");
    this.aim = element("strong");
    this.mostGain = element("small.most-gain");
    this.slider = element("input", {
      type: "range", min: 0, "aria-label": "From gain to diversity",
      oninput: () => this.nameAim(),
      onchange: () => desk.replan(this.slider.valueAsNumber),
      onpointerdown: () => (this.dragging = true),
      onpointercancel: () => (this.dragging = false),
      // Left focused, it would keep the keys from the card.
      onpointerup: () => setTimeout(() => {
        this.dragging = false;
        this.slider.blur();
      }),
    });
    const ends = element("div", {}, element("small", {}, "Gain"), this.slider, element("small", {}, "Diversity"));
    const help = "Toward gain, the best parents are used again and again. Toward diversity, more and less related parents keep variation for later cycles.";
    this.undo = element("button.quiet", { onclick: (click) => desk.clicked(click, () => desk.undo()) }, "Undo", keyHint("U"));
    this.own = element("button.quiet", { onclick: () => desk.askForOwn() }, "Your own cross", keyHint("O"));
    this.root = element("div.progress", {}, this.target, element("div.aim", { title: help }, ends, this.aim, this.mostGain), element("div.tools", {}, this.undo, this.own), desk.saved);
  }

  nameAim() {
    this.aim.textContent = aim(this.slider.valueAsNumber, Number(this.slider.max) + 1);
    this.slider.ariaValueText = this.aim.textContent;
  }

  draw(plan) {
    const { target, diversity, coancestry, mostGain, finished } = plan.screen;
    const accepted = plan.accepted.length;
    const summary = plan.mean("merit") != null && [
      `Best tenth ${signed(plan.mean("merit"))} SD`, `you would accept ${percent(plan.mean("share"))}`,
      counted(plan.uses().size, "parent"), coancestry != null && `coancestry ${fixed(coancestry, 3)}`,
    ].filter(Boolean).join(" · ");
    const chip = finished ? "Finished" : accepted > target ? `${number(accepted - target)} over` : accepted === target && "Complete";
    redraw(this.target, [accepted, target, summary, chip], () => [
      element("div", {}, element("strong.accepted", {}, number(accepted)), ` of ${counted(target, "cross", "crosses")} accepted`, chip && element("span.chip.accept", {}, chip)),
      element("progress", { max: target, value: accepted, "aria-label": "Accepted crosses" }),
      element("small.left", {}, summary),
    ]);
    if (!this.dragging) Object.assign(this.slider, { max: diversity.steps - 1, value: plan.diversity });
    this.nameAim();
    this.mostGain.textContent = mostGain;
    this.slider.disabled = this.own.disabled = !this.desk.canDecide();
    this.undo.disabled = !this.desk.canDecide() || !plan.steps.length;
  }
}

// Asks for two parents, and hands them to `show`. Their names come from the server meanwhile, through `offer`.
export class OwnCrossDialog {
  constructor(show) {
    this.options = element("datalist", { id: "parents" });
    this.fields = ["Female", "Male"].map((side) => element("input", { type: "text", list: "parents", required: true, autocomplete: "off", "aria-label": side, oninput: () => this.fields.forEach((field) => field.setCustomValidity("")) }));
    const submit = (sending) => {
      sending.preventDefault();
      const pair = this.pair();
      if (!pair) return;
      this.root.close();
      show(pair);
    };
    // Streamlit has keys of its own, and cannot see that these go into a field.
    this.root = element("dialog", { "aria-label": "Your own cross", onkeydown: (press) => press.stopPropagation(), onclose: () => this.root.remove() },
      element("h2", {}, "Your own cross"),
      element("form.own", { onsubmit: submit },
        this.fields.map((field) => element("label", {}, field.ariaLabel, field)), this.options,
        element("p.muted", {}, "Any line of this cohort, or a parent that you have added under Parents."),
        element("div.under", {},
          (this.button = element("button.quiet", { type: "submit", disabled: true }, "Show it on the card", keyHint("Enter"))),
          element("button.link", { type: "button", onclick: () => this.root.close() }, "Cancel", keyHint("Esc")))));
  }

  offer(names) {
    this.names = names;
    this.button.disabled = false;
    fill(this.options, names.map((name) => element("option", { value: name })));
  }

  pair() {
    const pair = this.fields.map(({ value }) => {
      const alike = this.names.filter((name) => name.toLowerCase() === value.trim().toLowerCase());
      return alike.length === 1 ? alike[0] : alike.find((name) => name === value.trim());
    });
    this.fields.forEach((field, at) => field.setCustomValidity(!pair[at] ? "No such line. Choose one from the list." : at && pair[0] === pair[1] ? "Choose two different parents." : ""));
    return this.fields.every((field) => field.reportValidity()) && pair;
  }
}
