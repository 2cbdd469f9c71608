"""Runs the add-on in the engine. `./dev godot` sets GODOT, and GODOT_BUILD to the build folder."""

import hashlib
import os
import random
import re
import shutil
import subprocess
import textwrap
import time
from pathlib import Path

import pytest

import scenedb

HERE = Path(__file__).parent
BUILD = Path(os.environ["GODOT_BUILD"])
ADDON = BUILD / "godot/addons/scenedb"


class Game:
    """A project that has the add-on, and a player's folder."""

    def __init__(self, project, home):
        self.project = project
        self.home = home
        self.user = home / "godot/app_userdata/tests"

    def start(self, *arguments):
        folders = {f"XDG_{kind}_HOME": str(self.home) for kind in ("DATA", "CONFIG", "CACHE")}
        return subprocess.Popen(
            ["timeout", "--foreground", "300", os.environ["GODOT"], "--headless", *arguments],
            cwd=self.project,
            # The engine runs without sanitizers, so the C library spoils new and freed memory.
            env={**os.environ, **folders, "MALLOC_PERTURB_": "165"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments):
        return finish(self.start(*arguments))

    def play(self, *names, options=()):
        output = self.run("--fixed-fps", "60", *options, "--", *names)
        assert re.search(r"^ran [1-9]", output, re.MULTILINE), output

    def import_all(self):
        # The engine can crash as it quits an import in which it first meets an extension.
        (self.project / ".godot").mkdir(exist_ok=True)
        listed = "res://addons/scenedb/scenedb.gdextension\n"
        (self.project / ".godot/extension_list.cfg").write_text(listed)
        self.run("--import")


def finish(process):
    """Any error of the engine's or a script's is a failure, and so is a leak."""
    output = process.communicate()[0]
    if process.returncode or re.search("ERROR|leaked", output):
        pytest.fail(f"exit code {process.returncode}\n{output}", pytrace=False)
    return output


def wait_for(process, wanted):
    assert wanted + "\n" in iter(process.stdout.readline, "")


def shell(*arguments):
    command = [BUILD / "scenedb", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def install(source, folder):
    shutil.copytree(source, folder / "project", ignore=shutil.ignore_patterns(".godot"))
    shutil.copytree(ADDON, folder / "project/addons/scenedb", dirs_exist_ok=True)
    game = Game(folder / "project", folder / "home")
    game.import_all()
    return game


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return install(HERE / "project", tmp_path_factory.mktemp("godot")).project


@pytest.fixture
def game(project, tmp_path):
    return Game(project, tmp_path / "home")


@pytest.fixture
def copy(game, tmp_path):
    return Game(shutil.copytree(game.project, tmp_path / "copy"), game.home)


@pytest.mark.parametrize(
    "suite", ["values", "tree", "slots", "patches", "safety", "database", "link"]
)
def test_suite(game, suite):
    game.play(suite)


def test_the_engine_is_killed_during_autosaves(game):
    delays = random.Random(1)
    for _ in range(6):
        process = game.start("--", "processes", "autosave_for_ever")
        try:
            wait_for(process, "saved")
            time.sleep(delays.uniform(0, 0.1))
        finally:
            os.killpg(process.pid, 9)
            process.communicate()
        game.play("processes", "check_the_autosave")


def test_an_autosave_on_quit(game):
    game.play("processes", "quit_with_an_autosave")
    assert "77" in shell(game.user / "saves/autosave.scndb", "find //Last select Goblin.hp")


def test_the_shell_reads_a_sealed_slot(game, tmp_path):
    game.play("processes", "save_with_a_key")
    key = tmp_path / "game.key"
    key.write_text(hashlib.sha256(b"a key").hexdigest() + "\n")
    slot = game.user / "saves/slot.scndb"
    assert "cross" in shell("--key-file", key, slot, "find //Grub select Goblin.mood")


def test_an_old_save_in_a_patched_game(game, copy):
    game.play("processes", "save_for_later")
    shutil.copytree(HERE / "patch", copy.project, dirs_exist_ok=True)
    (copy.project / "moved").mkdir()
    for name in ("goblin.tscn", "sword.tres"):
        (copy.project / "game" / name).rename(copy.project / "moved" / name)
    copy.import_all()
    copy.play("processes", "load_in_the_patched_game")
    game.play("processes", "load_with_the_patch_undone")


def test_a_load_from_an_exported_pack(copy, tmp_path):
    copy.play("processes", "save_for_later")
    for slot in ("slot", "packed"):
        shutil.move(copy.user / f"saves/{slot}.scndb", copy.project)
    shipped = Game(tmp_path / "shipped", copy.home)
    shutil.copytree(ADDON / "bin", shipped.project / "addons/scenedb/bin")
    (shipped.project / "loose.tres").write_text(
        '[gd_resource type="Resource" format=3]\n[resource]\n'
    )
    (copy.project / "icon.svg").write_text('<svg width="1" height="1"/>')
    copy.run("--export-pack", "Linux", shipped.project / "game.pck")
    shipped.play("processes", "load_from_the_pack", options=["--main-pack", "game.pck"])


def test_the_shell_edits_a_running_game(game):
    process = game.start("--", "processes", "wait_for_the_shell")
    wait_for(process, "published")
    live = game.user / "live.scndb"
    assert "Snag" in shell(live, "find #enemies[Goblin.hp < 10]")
    shell(live, "set //Grub Goblin.hp = 1; move //Grub to //Player; destroy tree //Snag")
    assert "ran 1" in finish(process)


def test_python_and_the_shell_watch_a_running_game(game):
    process = game.start("--", "processes", "answer_an_edit")
    wait_for(process, "published")
    live = game.user / "live.scndb"
    with scenedb.open(live) as db:
        command = ["timeout", "300", BUILD / "scenedb", live, f"watch since {db.revision}"]
        rich = db.watch("[Player.gold = 9]")
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
            try:
                db.execute("set //Grub Goblin.hp = 1")
                assert [entity.name for entity in rich.poll(timeout=200).entered] == ["Player"]
                assert any("/Level/Player" in line for line in watcher.stdout)
            finally:
                watcher.terminate()
                db.execute("destroy tree //Snag")
    assert "ran 1" in finish(process)


def test_the_dock_selects_what_matches(game):
    queries = ["#enemies[Goblin.hp < 10]", "//Grub/Club", "count #persist", "[Gobiln]"]
    output = game.run("--editor", "res://game/level.tscn", "--", *queries)
    shown = re.findall("^dock: (.*)", output, re.MULTILINE)
    assert shown[:3] == ["1 row: Snag", "1 row: Grub", "1 row: Grub"]
    assert "Goblin" in shown[3]


def test_the_editor_has_help(game, tmp_path):
    game.run("--doctool", tmp_path, "--gdscript-docs", "res://addons/scenedb")
    assert "Starts a live query" in (tmp_path / "SceneDB.xml").read_text()
    assert "writes the slot in the background" in (tmp_path / "SceneSaver.xml").read_text()


def test_the_example_game(tmp_path):
    game = install(HERE.parents[1] / "examples/godot", tmp_path)
    output = game.run("--fixed-fps", "60", "--script", HERE / "play_example.gd")
    said = dict(re.findall("^(before|new|loaded) (.*)", output, re.MULTILINE))
    assert said["loaded"] == said["before"] != said["new"]
    assert said["loaded"].startswith("[1, ")


def test_the_manual_uses_the_database(copy):
    manual = (HERE.parents[1] / "docs/godot.md").read_text()
    code = re.search("## The database\n\n```gdscript\n(.*?)```", manual, re.DOTALL)[1]
    ending = "print(db.query_arrays('find /Goblin select Health.hp, #angry'))\nquit()\n"
    script = "extends SceneTree\nfunc _init():\n" + textwrap.indent(code + ending, "\t")
    (copy.project / "manual.gd").write_text(
        '@warning_ignore_start("untyped_declaration")\n' + script
    )
    assert "Goblin\n[[7, false]]" in copy.run("--script", "manual.gd")
