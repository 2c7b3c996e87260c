"""Driving the review desk as a breeder does."""

import re

from playwright.sync_api import expect

VERDICTS = {"a": "accept", "x": "reject", "h": "hold"}

# Notes, apart from the desk's own code, which line each key press met on the last frame that was drawn.
WITNESS = """
(card) => {
  window.witnessed = [];
  let drawn = null;
  const look = () => {
    drawn = card.querySelector("h2.name")?.textContent;
    requestAnimationFrame(look);
  };
  look();
  window.witness = (press) => witnessed.push([drawn, press.key]);
}
"""


def cut_off(page):
    """Returns a list; while it holds anything, what the page sends never reaches the server."""
    cut = []

    def relay(socket):
        upstream = socket.connect_to_server()
        socket.on_message(lambda message: cut or upstream.send(message))

    page.route_web_socket(re.compile("stream"), relay)
    return cut


class Desk:
    def __init__(self, page):
        self.page = page
        self.card = page.locator(".card")
        self.name = page.locator(".card h2.name")
        self.rows = page.locator(".desk tbody tr")

    def listen(self):
        """Lets `window.witness` see each key press before the page does."""
        self.page.add_init_script("addEventListener('keydown', (press) => window.witness?.(press), true)")

    def open(self, server, selection):
        self.listen()
        self.page.goto(f"{server.url}/review?selection={selection.id}")
        return self.ready()

    def ready(self):
        """Waits until a card has been drawn, as a breeder would."""
        expect(self.name).to_be_visible()
        self.page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn, 10)))")
        return self

    def line(self):
        return self.ready().name.inner_text()

    def press(self, key):
        """Decides the line in view, and returns its name."""
        name = self.line()
        self.page.keyboard.press(key)
        expect(self.name).not_to_have_text(name)
        return name

    def row(self, name):
        return self.rows.filter(has=self.page.get_by_role("button", name=name, exact=True))

    def names(self):
        return self.rows.locator("td.name button").all_inner_texts()

    def tab(self, label):
        self.page.get_by_role("tab", name=label).click()

    def find(self, name):
        self.page.keyboard.press("/")
        self.page.keyboard.type(name)
        self.page.keyboard.press("Enter")
        expect(self.name).to_have_text(name)

    def saved(self):
        expect(self.page.locator(".saved")).to_have_text("All saved")
        return self

    def settled(self):
        """Waits until the ranking has caught up with the decisions."""
        expect(self.page.locator(".desk")).to_have_attribute("aria-busy", "false")
        return self.saved()

    def witness(self):
        self.card.evaluate(WITNESS)

    def witnessed(self):
        return [(name, VERDICTS[key]) for name, key in self.page.evaluate("witnessed")]
