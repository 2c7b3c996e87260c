// Joining a component to Streamlit, which calls it on every change of its data and cleans up once, at the end.

import { deliveryFor } from "../outbox/delivery.js";

export function mountOnce(Component) {
  const mounted = new WeakMap();
  return ({ parentElement, data, setStateValue }) => {
    const delivery = deliveryFor(data);
    if (!mounted.has(parentElement)) {
      const made = new Component(delivery);
      mounted.set(parentElement, made);
      parentElement.append(made.root);
      delivery.join(made);
    }
    const component = mounted.get(parentElement);
    component.post = (request) => setStateValue("request", request);
    delivery.receive(data, component);
    component.receive(data);
    return () => {
      delivery.leave(component);
      component.close?.();
      component.root.remove();
      mounted.delete(parentElement);
    };
  };
}
