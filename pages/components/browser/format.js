// Numbers and names as the screens write them.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const fixed = (value, places) => (value == null ? "–" : value.toFixed(places).replace(/^-(?=[0.]*$)/, "").replace("-", "−"));
export const percent = (index) => (index == null ? "–" : index < 0.005 ? "<1%" : index > 0.995 ? ">99%" : `${Math.round(100 * index)}%`);
export const signed = (value) => (value == null ? "–" : `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`);
export const spaced = (name) => name.replaceAll("_", "_\u200b");

// "good" or "bad" by the trait's direction; "plain" where it has none.
export const merit = (score, trait) => (!trait.direction ? "plain" : score * trait.direction >= 0 ? "good" : "bad");
