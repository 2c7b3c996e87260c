"""Planning crosses in the browser, as a breeder does."""

from playwright.sync_api import expect

from tests.browser.desk import Desk
from tests.browser.navigating import at_rest, choose, type_in, visit


class CrossDesk(Desk):
    def __init__(self, page):
        super().__init__(page)
        self.name = page.locator(".card h2.pair")

    def start(self, crosses, cohort=None):
        """Opens the page and begins a plan of so many crosses."""
        visit(self.page, "crosses")
        if cohort:
            choose(self.page, "Cohort", f"Cohort {cohort}")
        type_in(self.page.get_by_role("spinbutton", name="Crosses to make"), crosses)
        self.page.get_by_role("button", name="Plan the crosses").click()
        return self.ready()

    def pair(self):
        """The female and the male on the card."""
        return tuple(self.ready().name.locator("b").all_inner_texts())

    def press(self, key):
        """Presses a key that brings another card, and returns the parents that were in view."""
        pair = self.pair()
        self.page.keyboard.press(key)
        expect(self.card.get_by_role("heading", name=" × ".join(pair), exact=True)).to_have_count(0)
        return pair

    def own(self, female, male):
        """Puts that cross on the card."""
        self.page.keyboard.press("o")
        dialog = self.page.get_by_role("dialog", name="Your own cross")
        dialog.get_by_label("Female").fill(female)
        dialog.get_by_label("Male", exact=True).fill(male)
        dialog.get_by_role("button", name="Show it on the card").click()
        expect(self.name).to_have_attribute("aria-label", f"{female} × {male}")
        return self.ready()

    def accept_the_rest(self):
        # The desk ignores a click that comes just as the proposals change.
        self.settled().page.wait_for_timeout(450)
        self.page.locator("button.rest").click()
        expect(self.card).to_contain_text("The plan is complete")
        return self.settled()

    def download(self, label="CSV"):
        """The crossing list's bytes. Its dialog stays open, for `finish`."""
        if not self.page.get_by_role("dialog").is_visible():
            at_rest(self.page, self.saved().page.get_by_role("button", name="Crossing list").click)
        with self.page.expect_download() as download:
            self.page.get_by_role("dialog").get_by_role("button", name=label).click()
        return download.value.path().read_bytes()

    def finish(self):
        self.page.get_by_role("button", name="Finish this plan").click()
        expect(self.page.get_by_role("button", name="Reopen to change")).to_be_visible()
