"""Links that hold a position. These run against the server and against the site."""


def link_of(bench):
    bench.press("Share")
    link = bench.page.get_by_label("Link", exact=True).input_value()
    bench.press("Copy link")
    bench.press("Copied")
    bench.keys("Escape")
    return link


def follow(bench, link):
    bench.page.goto("about:blank")
    bench.go(link)


def test_a_link_opens_the_position_and_explains_the_square(bench):
    bench.case("6-combinations")
    bench.press("Odds")
    bench.click(4)
    labels, card, link = bench.labels(), bench.text("#card-text"), link_of(bench)
    assert "&square=0,4&board=" in link and "m" not in link.partition("board=")[2]
    bench.press("Odds")
    bench.case("1-subset")
    follow(bench, link)
    assert (bench.labels(), bench.text("#card-text")) == (labels, card)
    assert (bench.text("#name"), bench.text("#card-title")) == ("Shared position", "(0, 4) is safe")

    bench.case("1-subset")
    bench.reload()
    assert bench.text("#name") == "1-subset.mine"
    part = "https://example.org/site/#size=2x3&cut=left&board=H%3FF/1~2"
    bench.send("paste", None, part)
    assert link_of(bench).partition("#")[2] == part.partition("#")[2]

    for damaged, cause in [
        (link.rpartition("/")[0], "copied the whole link"),
        ("#size=1x2&square=1,0&board=1H", "(1, 0) is not on its board"),
        ("#size=1x2&mines=-1&board=1H", '"mines" is damaged'),
        ("#size=1x2&board=3H", "(0, 0)"),
    ]:
        bench.send("paste", None, damaged)
        assert cause in bench.text("#alert") and len(bench.labels()) == 6
