// Building elements. Text only ever enters as text nodes, so no name can become markup.

function element(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) made[key] = value;
    else if (value !== false && value != null) made.setAttribute(key, value === true ? "" : value);
  }
  return fill(made, ...children);
}

function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(3).filter((child) => child || child === 0));
  return parent;
}

// Rebuilds only when `content` has changed, so that a button is not replaced in the middle of a click.
const drawn = new WeakMap();
function redraw(parent, content, build) {
  const signature = JSON.stringify(content);
  if (drawn.get(parent) === signature) return;
  drawn.set(parent, signature);
  fill(parent, build());
}

// A pinned column would otherwise cut a number short without a sign of it.
function shadeOverflow(scroller) {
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

const afterNextFrame = (action) => requestAnimationFrame(() => setTimeout(action));

const keyHint = (key) => element("kbd", { "aria-hidden": "true" }, key);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Streamlit calls a component on every change of its data, and cleans up once, at the end.
function mountOnce(Component) {
  const mounted = new WeakMap();
  return ({ parentElement, data, setStateValue }) => {
    if (!mounted.has(parentElement)) mounted.set(parentElement, new Component(parentElement, data));
    const component = mounted.get(parentElement);
    component.outbox.post = (request) => setStateValue("request", request);
    component.receive(data);
    return () => {
      component.close();
      mounted.delete(parentElement);
    };
  };
}
