// Building elements. Text only ever enters as text nodes, so no name can become markup.

export function element(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) made[key] = value;
    else if (value !== false && value != null) made.setAttribute(key, value === true ? "" : value);
  }
  return fill(made, ...children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(3).filter((child) => child || child === 0));
  return parent;
}

// Rebuilds only when `content` has changed, so that a button is not replaced in the middle of a click.
const drawn = new WeakMap();
export function redraw(parent, content, build) {
  const signature = JSON.stringify(content);
  if (drawn.get(parent) === signature) return;
  drawn.set(parent, signature);
  fill(parent, build());
}

// A pinned column would otherwise cut a number short without a sign of it.
export function shadeOverflow(scroller) {
  const look = () => scroller.classList.toggle("more-right", scroller.scrollLeft + scroller.clientWidth < scroller.scrollWidth - 1);
  const sizes = new ResizeObserver(look);
  const watch = () => {
    sizes.disconnect();
    for (const each of [scroller, ...scroller.children]) sizes.observe(each);
  };
  new MutationObserver(watch).observe(scroller, { childList: true });
  scroller.addEventListener("scroll", look);
  watch();
}

export const afterNextFrame = (action) => requestAnimationFrame(() => setTimeout(action));

export const keyHint = (key) => element("kbd", { "aria-hidden": "true" }, key);
