"""The manual's examples, the example programs and the benchmark all run."""

import doctest
import json
import re
import runpy
import sys
from pathlib import Path

import pytest

from parts import needs_formats, needs_sql

SOURCE = Path(__file__).parents[2]


def run(path, monkeypatch, *arguments):
    pytest.importorskip("numpy")
    monkeypatch.setattr(sys, "argv", [path, *arguments])
    runpy.run_path(str(SOURCE / path), run_name="__main__")


@needs_sql
@needs_formats
def test_manual():
    pytest.importorskip("numpy")
    page = (SOURCE / "docs/python.md").read_text()
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(examples, {"__name__": "__main__"}, "manual", "", 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted and not failed


def test_pipeline_example(monkeypatch, capsys):
    run("examples/python/pipeline.py", monkeypatch)
    assert capsys.readouterr().out.splitlines()[-1] == "saved 1001 entities for level 'Forest'"


def test_watch_example(level, monkeypatch, capsys):
    run("examples/python/watch.py", monkeypatch, level.path, "#enemy", "--updates", "1")
    assert capsys.readouterr().out == "4 entered /Level/Goblin\n4 entered /Level/Archer\n"


def test_benchmark_agrees_with_sqlite(monkeypatch, capsys):
    run("tests/bench/bench.py", monkeypatch, "--json", "--zones", "2", "--quick")
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["workload"], row["entities"]) for row in rows] == [
        ("python_build", 2022),
        ("python_positions", 2022),
        ("python_lookup", 2022),
        ("python_statement", 2022),
    ]
