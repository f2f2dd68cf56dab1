"""The examples in the README and in docs/ are run, page by page, beside a copy of datasets/.

A ```pycon block is a doctest. In a ```console block, each `$ ` line must succeed in a shell.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rapier.attributes import ATTRIBUTES
from rapier.rules.model import SETTINGS
from rapier.rules.values import REGIONS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A command, its continued lines, and its here-document if it has one.
COMMAND = re.compile(r"^\$ (.*<<'?(\w+)'?.*\n(?:.*\n)*?\2$|(?:.*\\\n)*.*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_commands(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, _ in COMMAND.findall(block):
        done = subprocess.run(
            command,
            shell=True,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=400,
        )
        assert done.returncode == 0, f"$ {command}\n{done.stderr}"
        # A pipe hides the status of all but its last command.
        assert not re.search("^(Traceback|error: )", done.stderr, re.MULTILINE), done.stderr


def run_doctest(block, names, page, line):
    test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), line)
    report = []
    result = doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not result.failed, "".join(report)
    names.update(test.globs)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, datasets, tmp_path, monkeypatch):
    shutil.copytree(datasets, tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for block in BLOCK.finditer(text):
        if block[1] == "console":
            run_commands(block[2])
        else:
            run_doctest(block[2], names, page, text.count("\n", 0, block.start(2)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", ROOT / "datasets/README.md"],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)", re.sub("`[^`\n]*`", "", prose(page)))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_notation_page_lists_every_attribute_region_and_setting():
    named = set(re.findall(r"`(\w+)", prose(ROOT / "docs/notation.md")))
    assert {*ATTRIBUTES, *REGIONS, *SETTINGS} - named == set()
