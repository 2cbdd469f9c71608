"""What is particular to scenedb.exe. It runs under Wine, through the script that SCENEDB names."""

from __future__ import annotations

import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

PROGRAM = os.environ["SCENEDB"]
DB = "scene.scndb"
PATIENCE = 120
UP, LEFT, HOME, END, DELETE = "\033[A", "\033[D", "\033[H", "\033[F", "\033[3~"
BACKSPACE, CTRL_C, CTRL_D, CTRL_R, CTRL_W = "\177", "\003", "\004", "\022", "\027"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)


def run(*words: str, script: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([PROGRAM, *words], input=script, capture_output=True, timeout=PATIENCE)


def rows(*commands: str, file: str = DB) -> list[dict[str, object]]:
    done = run("--mode", "jsonl", file, *commands)
    assert done.returncode == 0 and b"hint" not in done.stderr, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def windows_path(path: Path) -> str:
    return "Z:" + str(path.resolve()).replace("/", "\\")


def test_names_and_arguments_in_any_script() -> None:
    Path("Zoë ユーザー").mkdir()
    Path("Zoë ユーザー/команды").write_text('create /"Größe🎮"')
    file = "Zoë ユーザー\\игра 🎮.scndb"
    rows('read "Zoë ユーザー/команды"', ".once 世界.jsonl", "find /* select name() as n", file=file)
    assert Path("世界.jsonl").read_bytes() == '{"n":"Größe🎮"}\n'.encode()
    assert Path("Zoë ユーザー/игра 🎮.scndb").is_file()


def test_long_paths() -> None:
    folder = Path(*["n" * 100] * 4)
    folder.mkdir(parents=True)
    file = f"{folder}/{DB}"
    rows("create /A", f".once {folder}/rows", "count //*", f"export {folder}/a.jsonl", file=file)
    assert (folder / "rows").read_text() == '{"count":1}\n'
    assert rows("sql select count() as n from entities", file=file) == [{"n": 1}]


def test_backslashes_separate_folders_also_in_quotes() -> None:
    Path("my saves/new").mkdir(parents=True)
    rows("create /A", 'save "my saves\\new\\two.scndb"', f"save {windows_path(Path('b.scndb'))}")
    assert rows("count /A", file="MY SAVES/NEW/TWO.SCNDB") == [{"count": 1}]
    assert rows("count /A", file="b.scndb") == [{"count": 1}]


def test_pipes_carry_bytes_unchanged() -> None:
    done = run("--mode", "jsonl", DB, script=b'create /A -- \x1a\r\nfind /A select "\\n" as s\r\n')
    assert done.stdout.endswith(b'{"s":"\\n"}\n') and b"\r" not in done.stdout + done.stderr


def test_a_slow_reader_gets_every_row_and_holds_no_snapshot() -> None:
    rows("create ~/Unit", "instantiate ~/Unit under / times 20000")
    with subprocess.Popen([PROGRAM, DB, "find //*"], stdout=subprocess.PIPE) as slow:
        assert slow.stdout and slow.stdout.readline()
        assert rows("create /Late", "stats")[-1]["oldest_reader_revision"] is None
        assert slow.stdout.read().count(b"Unit") >= 19999


def test_a_new_file_stays_only_if_a_write_succeeds() -> None:
    assert run(DB, "create /A Nothing").returncode == 1
    assert not list(Path().iterdir())


def test_neither_the_key_nor_the_database_is_overwritten() -> None:
    Path("key").write_text("ab" * 32)
    rows("create /A")
    done = run("--key-file", "key", "--memory", ".once KEY", "count //*")
    assert b"holds the key" in done.stderr
    assert b"scene database" in run(DB, ".once SCENE.SCNDB", "count //*").stderr
    assert rows(".once NUL", "find //*", "count //*") == [{"count": 1}]


def test_watch_hears_another_process_and_ends_on_ctrl_c() -> None:
    rows("create /A #x")
    command = [PROGRAM, "--mode", "jsonl", DB, "watch #x since 0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watch:
        try:
            assert watch.stdout and b"/A" in watch.stdout.readline()
            rows("create /B #x")
            assert b"/B" in watch.stdout.readline()
        finally:
            watch.send_signal(signal.SIGINT)
    assert watch.returncode == 0


# ---- The console. Wine draws it on a pseudo-terminal, and sends only what has changed. ----


class Console:
    def __init__(self) -> None:
        self.pid, self.terminal = pty.fork()
        if not self.pid:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 40, 100, 0, 0))
            os.execv(PROGRAM, [PROGRAM, "--mode", "jsonl", DB])
        self.drawn = b""
        self.expect("scene:/>")
        # Wine takes the terminal over only when the program first waits for a key.
        while termios.tcgetattr(self.terminal)[3] & termios.ICANON:
            time.sleep(0.01)

    def type(self, keys: str) -> None:
        os.write(self.terminal, keys.encode())

    def expect(self, wanted: str) -> bytes:
        """Waits for text, whatever its spacing. Gives all that was drawn since the last wait."""
        self.drawn = b""
        while re.sub(r"\s", "", wanted).encode() not in re.sub(
            rb"\033\[[\d;?]*\w|\s", b"", self.drawn
        ):
            assert select.select([self.terminal], [], [], PATIENCE)[0], repr(self.drawn)
            self.drawn += os.read(self.terminal, 65536)
        return self.drawn

    def enter(self, keys: str, wanted: str) -> bytes:
        self.type(keys + "\r")
        return self.expect(wanted + "scene:/>")

    def leave(self) -> None:
        self.type(CTRL_D)
        status = os.waitpid(self.pid, 0)[1]
        self.pid = 0
        assert status == 0


@pytest.fixture
def console() -> Iterator[Console]:
    rows("create /Level/Goblin #enemy", "create /Level/Troll #enemy")
    started = Console()
    yield started
    if started.pid:
        os.kill(started.pid, signal.SIGKILL)
        os.waitpid(started.pid, 0)


def test_editing(console: Console) -> None:
    keys = f"xreate /Größ一x{BACKSPACE}{LEFT}e{HOME}{DELETE}c{END} #wrong{CTRL_W}#new"
    console.enter(keys, "1 entity created")
    console.enter("create /" + "Long" * 50, "1 entity created")
    console.leave()
    assert rows("count /Größe一#new", "count /" + "Long" * 50) == [{"count": 1}] * 2


def test_completion(console: Console) -> None:
    Path("my maps").mkdir()
    Path("my maps/script").write_text("count //*")
    console.enter("coun\t/L\tG\t", '{"count":1}')
    console.enter("read my\ts\t", '{"count":3}')
    console.type("count /Level/\t")
    console.expect("Goblin Troll")
    console.enter("*", '{"count":2}')


def test_the_history_outlasts_the_shell(console: Console) -> None:
    console.type("count [\r")
    console.expect("...>")
    console.enter("#enemy]", '{"count":2}')
    console.enter("count //*", '{"count":3}')
    console.leave()
    later = Console()
    later.enter(UP + UP, '{"count":2}')
    later.enter("//" + CTRL_R, '{"count":3}')
    later.leave()
    assert list(Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Roaming/scenedb/*"))


def test_errors_are_red(console: Console) -> None:
    console.type("count [\001oops \005]\r")
    assert re.search(rb"\033\[[\d;]*91merror:", console.expect("^^^^"))


def test_ctrl_c_clears_the_line_and_cancels_work(console: Console) -> None:
    console.type("destroy tree /Level")
    console.expect("/Level")
    console.type(CTRL_C)
    console.expect("^C scene:/>")
    console.type("sql with n(x) as (select 1 union all select x from n) select count() from n\r")
    console.expect("Ctrl-C cancels")
    console.type(CTRL_C)
    console.expect("cancelled scene:/>")
    console.enter("count //*", '{"count":3}')
