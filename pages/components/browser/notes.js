// The dialog for a line's reason, note and tags.

import { element, keyHint } from "./dom.js";
import { number } from "./format.js";
import { decisionButtons, verdictChip } from "./verdicts.js";

export function notesDialog(line, { choices, traits = [] }, save) {
  const faults = traits.map((trait) => trait.reason).filter((name) => name && !choices.merit.includes(name));
  const option = (text) => element("option", { value: text, selected: text === line.reason }, text);
  const unlisted = line.reason && ![...faults, ...choices.merit, ...choices.other].includes(line.reason);
  const note = element("textarea", { rows: 3, autofocus: true }, line.note);
  const reason = element("select", {},
    element("option", { value: "" }, "No reason given"),
    unlisted && option(line.reason),
    faults.length ? element("optgroup", { label: "Trait at fault" }, faults.map(option)) : null,
    choices.merit.length ? [
      element("optgroup", { label: "Merit" }, choices.merit.map(option)),
      element("optgroup", { label: "Not merit: the ranking learns nothing from it" }, choices.other.map(option)),
    ] : choices.other.map(option));
  const tags = [...new Set([...choices.tags, ...line.tags])].map((tag) =>
    element("input", { type: "checkbox", value: tag, checked: line.tags.includes(tag) }));
  const newTag = element("input", { type: "text", maxlength: 60, placeholder: "Another tag", "aria-label": "Another tag" });

  const written = () => {
    const chosen = [...tags.filter((box) => box.checked).map((box) => box.value), newTag.value.trim()];
    return { reason: reason.value, note: note.value.trim(), tags: [...new Set(chosen)].filter(Boolean) };
  };
  const atFirst = written();

  const submit = (decision = {}) => {
    // What was left as it was is not sent, or it would overwrite what a colleague has written meanwhile.
    const isNew = ([part, value]) => JSON.stringify(value) !== JSON.stringify(atFirst[part]) || (part === "reason" && value && decision.verdict);
    const parts = Object.fromEntries(Object.entries(written()).filter(isNew));
    const tooLong = Object.values(parts).flat().join("").length > choices.longest;
    note.setCustomValidity(tooLong ? `A note may have ${number(choices.longest)} characters. Shorten it.` : "");
    if (!note.reportValidity()) return;
    dialog.close();
    if (decision.verdict || Object.keys(parts).length) save({ ...decision, ...parts });
  };
  const keys = (press) => {
    // Streamlit has keys of its own, and cannot see that these go into a field.
    press.stopPropagation();
    if (press.key !== "Enter" || press.shiftKey || press.isComposing || press.target.localName === "button") return;
    press.preventDefault();
    submit();
  };
  const dialog = element("dialog", { "aria-label": `Reason, note and tags for ${line.name}`, onkeydown: keys, onclose: () => dialog.remove() },
    element("h2", {}, line.name, verdictChip(line)),
    element("label", {}, "Note", note),
    element("label", {}, "Reason", reason),
    element("div.tags", {}, tags.map((box) => element("label", {}, box, box.value)), newTag),
    decisionButtons((click, change) => submit(change), false, choices.verdicts),
    element("div.under", {},
      element("button.link", { onclick: () => submit() }, line.verdict ? "Save" : "Save without deciding", keyHint("Enter")),
      element("button.link", { onclick: () => dialog.close() }, "Cancel", keyHint("Esc"))));
  return dialog;
}
