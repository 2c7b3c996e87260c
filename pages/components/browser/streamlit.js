// All that reaches into Streamlit's own page.

const PROBE_MS = 1000;

const isConnected = () => document.querySelector(".stApp")?.dataset.testConnectionState === "CONNECTED";
export const isCovered = () => Boolean(document.querySelector("[role=dialog], [role=menu]"));
export const scrolled = () => document.querySelector("[data-testid=stMain]")?.scrollTop ?? 0;

// Streamlit cannot tell a server that has stopped from one that has signed this browser out. The gate can.
export const connection = {
  signedOut: false,
  lostAt: null,
  probedAt: -Infinity,

  watch() {
    const now = performance.now();
    this.lostAt = isConnected() ? null : (this.lostAt ?? now);
    if (this.lostAt != null) dismissConnectionError();
    if ((this.lostAt != null || this.signedOut) && now - this.probedAt > PROBE_MS) this.probe();
  },

  async probe() {
    this.probedAt = performance.now();
    const answer = await fetch(import.meta.url, { method: "HEAD", cache: "no-store" }).catch(() => null);
    if (answer) this.signedOut = [401, 403].includes(answer.status);
  },
};

// That box blames the internet and takes the keys, while decisions could go on.
function dismissConnectionError() {
  for (const box of document.querySelectorAll("[role=dialog]")) {
    if (box.textContent.includes("Connection error")) box.querySelector("button[aria-label=Close]")?.click();
  }
}

// Streamlit makes a step in the browser's history of every change to the query, where the tab's selection is
// noted. Back should go to the page before.
export function keepOneStepAPage() {
  history.pushState = (state, title, address) => {
    const samePage = new URL(address ?? "", location.href).pathname === location.pathname;
    History.prototype[samePage ? "replaceState" : "pushState"].call(history, state, title, address);
  };
}
