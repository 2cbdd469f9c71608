"""The explorer's server in scenedb.exe, under Wine."""

from __future__ import annotations

import json
import os
import signal
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit


def test_serves_edits_refuses_and_ends_on_ctrl_c(tmp_path: Path) -> None:
    command = [os.environ["SCENEDB"], "scene.scndb", "create /A", "explore no browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = urlsplit(next(line for line in server.stdout if "http" in line).strip())

            def fetch(path: str, **form: str) -> bytes:
                connection = HTTPConnection(address.netloc, timeout=60)
                connection.request("POST" if form else "GET", path, urlencode(form))
                with connection.getresponse() as answer:
                    return answer.read()

            assert b"<title>scenedb</title>" in fetch(address.path)
            assert fetch("/api/query", text="destroy /A").startswith(b"Refused")
            fetch(f"{address.path}api/query", text='rename /A to "Größe"')
            deep = "find /* select " + "lower(" * 250 + "name()" + ")" * 250
            assert json.loads(fetch(f"{address.path}api/query", text=deep))["rows"] == [['"größe"']]
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0
