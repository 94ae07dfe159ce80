"""The page object that the browser tests work through."""

SEND = """([kind, name, text]) => {
  const data = new DataTransfer();
  if (name) data.items.add(new File([text], name)); else data.setData("text/plain", text);
  const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  document.body.dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, options));
}"""


class Bench:
    """The page, as a user works it. Each action waits until the page is at rest."""

    def __init__(self, page):
        self.page = page

    def rest(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def go(self, address):
        self.page.goto(address)
        self.rest()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()
        self.rest()

    def case(self, name):
        self.page.get_by_label("Test cases").select_option(name)
        self.rest()

    def click(self, square, button="left"):
        self.page.click(f"#s{square}", button=button)
        self.rest()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.rest()

    def text(self, selector):
        return self.page.inner_text(selector)

    def labels(self):
        """What a screen reader says of each square, without its place."""
        labels = self.page.eval_on_selector_all(
            "[role=gridcell]", "all => all.map(c => c.ariaLabel)"
        )
        return [label.partition(") ")[2] for label in labels]

    def board(self):
        symbols = {"hidden": "H", "flag": "F", "mine": "m", "the mine that was hit": "X"}
        return "".join(symbols.get(word := label.split(",")[0], word) for label in self.labels())

    def send(self, kind, name, text):
        """Drops or pastes a file, or with no name, text."""
        self.page.evaluate(SEND, [kind, name, text])
        self.rest()

    def deal(self, preset=None, guessing=False, **fields):
        self.press("New game")
        if preset:
            self.page.get_by_role("button", name=preset).click()
        dialog = self.page.get_by_role("dialog")
        dialog.get_by_label("Solvable without a guess").set_checked(not guessing)
        for label, value in fields.items():
            dialog.get_by_label(label, exact=True).fill(str(value))
        self.press("Start")

    def run(self, speed="Instant"):
        self.page.get_by_label("Speed").select_option(speed)
        self.page.get_by_role("switch").click()

    def reload(self):
        self.page.reload()
        self.rest()

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value
