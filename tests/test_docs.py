"""The examples in the README and the manual run, page by page, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import labsreport as lr
from labsreport.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, str(page), "exec"), namespace)
            continue
        for line in re.findall(r"^\$ labsreport (.*)", code.replace("\\\n", " "), re.MULTILINE):
            status, _, err = cli(*shlex.split(line, comments=True))
            assert status == 0, f"{line}: {err}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_reference_is_complete():
    api, commands = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("api.md", "commands.md"))
    assert [name for name in lr.__all__ if f"`{name}" not in api or not getattr(lr, name).__doc__] == []
    assert [name for name in COMMANDS if f"`{name} " not in commands] == []
