// Joining a component to Streamlit.

// Streamlit calls a component on every change of its data, and cleans up once, at the end.
export function mountOnce(Component) {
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
