"""Runs the examples in the README and docs, and checks what they list."""

import doctest
import re
import shlex

import pytest

import agent
import rules
from agent.cli import build_parser
from tests.support.fields import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    found = re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)
    return [block for block in found if block[0] != "sh"]


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_do_what_the_page_shows(page, run):
    """A block with a file name is added to that file. In output, ... stands for anything."""
    for language, file, body in blocks(page):
        if file:
            with open(file, "a", encoding="utf-8") as growing:
                growing.write(body)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(body, {}, page.name, None, None)
            assert doctest.DocTestRunner().run(test) == (0, body.count(">>>"))
        else:
            _, *parts = re.split(r"^\$ minesweeper (.*)\n", body, flags=re.MULTILINE)
            assert parts
            for command, shown in zip(parts[::2], parts[1::2]):
                out = run(*shlex.split(command)).out
                pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
                assert re.fullmatch(pattern, out, re.DOTALL), out


def test_links_lead_somewhere():
    links = [
        (page, *link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]*)#?(.*?)\)", text_of(page))
    ]
    assert len(links) > 30
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), (page, path)
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in text_of(target).lower().replace(
            "'", ""
        )


def test_the_table_of_techniques_follows_their_files():
    rows = [
        f"| {name} | {each.salience} | {', '.join(f'`{rule}`' for rule in each.rule_names)} |"
        for name, each in rules.TECHNIQUES.items()
    ]
    assert "|---|\n" + "\n".join(rows) + "\n\n" in text_of(ROOT / "docs/deduction.md")


def test_every_public_name_and_flag_is_in_the_docs():
    manual = "".join(map(text_of, PAGES))
    commands = build_parser()._subparsers._group_actions[0].choices.values()
    flags = {
        flag
        for command in commands
        for flag in re.findall(r"(?m)^  (--[\w-]+)", command.format_help())
    }
    assert len(flags) > 40
    assert [flag for flag in flags if flag not in manual] == []
    assert [name for name in agent.__all__ + rules.__all__ if f"`{name}" not in manual] == []
