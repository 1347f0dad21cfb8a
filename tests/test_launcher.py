"""The `tdscore` command, with a real server and a stand-in for the browser."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

import tdscore
from tdscore import cli, launcher
from tests.db.stores import mode_of

ROOT = Path(__file__).parents[1]
START = "import os; from tdscore import cli, launcher; "
START += "launcher.USUAL_PORT = int(os.environ['USUAL_PORT']); cli.main()"
BROWSER = f"""#!{sys.executable}
import os, sys, urllib.request
handlers = urllib.request.ProxyHandler({{}}), urllib.request.HTTPCookieProcessor()
direct, plain = urllib.request.build_opener(*handlers), sys.argv[1].partition("/?")[0]
direct.open(sys.argv[1])
with open(__file__ + ".opened", "w") as opened:
    opened.write(sys.argv[1])
with open(__file__ + ".log", "a") as log:
    print(plain, direct.open(plain).status, oct(os.umask(0)), file=log)
"""


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        yield taken.getsockname()[1]


@pytest.fixture
def start(tmp_path, taken_port):
    """Return a way to run the command while another program has its usual port."""
    (browser := tmp_path / "browser").write_text(BROWSER)
    browser.chmod(0o700)
    own = {"BROWSER": browser, "TDSCORE_HOME": tmp_path / "home", "USUAL_PORT": taken_port}
    environment = os.environ | {name: str(value) for name, value in own.items()}

    @contextmanager
    def running(*arguments):
        with subprocess.Popen(
            [sys.executable, "-c", START, *arguments],
            cwd=ROOT,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            umask=0o022,
            # A test run in the background would pass on that it ignores Ctrl+C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    return running


def address_of(process):
    return printed_by(process).partition("/?")[0]


def printed_by(process):
    line = next(line for line in process.stdout if "running at" in line)
    return next(word for word in line.split() if word.startswith("http"))


def visits(tmp_path, expected):
    log = tmp_path / "browser.log"
    for _ in range(300):
        if log.exists() and len(lines := log.read_text().splitlines()) >= expected:
            return lines
        time.sleep(0.1)
    raise AssertionError("The browser was not opened.")


def test_the_browser_opens_on_the_port_in_use_once_it_answers(start, tmp_path, taken_port):
    with start() as first:
        address = address_of(first)
        assert int(address.rpartition(":")[2]) > taken_port
        assert visits(tmp_path, 1) == [f"{address} 200 0o22"]
        assert mode_of(tmp_path / "home") == 0o700
        assert {mode_of(file) for file in (tmp_path / "home").iterdir()} == {0o600}
        first.send_signal(signal.SIGINT)
        assert "Traceback" not in first.communicate(timeout=30)[0]


def test_a_second_start_leads_to_the_first_and_no_browser_opens_none(start, tmp_path):
    with start("--no-browser") as first:
        printed = printed_by(first)
        address = printed.partition("/?")[0]
        for arguments in (["--no-browser"], []):
            with start(*arguments) as later:
                assert (printed_by(later), later.wait(30)) == (printed, 0)
        assert visits(tmp_path, 1) == [f"{address} 200 0o22"]


def status_of(address, method="GET", **headers):
    parts = urlsplit(address)
    with closing(HTTPConnection(parts.netloc, timeout=10)) as connection:
        connection.request(method, f"{parts.path}?{parts.query}", headers=headers)
        return connection.getresponse().status


def test_without_the_secret_there_is_no_page_session_upload_or_download(start, tmp_path):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "dGhlIHNhbXBsZSBub25jZQ=="
    with start() as process:
        address, _, secret = (printed := printed_by(process)).partition("/?secret=")
        for path in (
            "/",
            "/data",
            "/media/a.csv",
            "/?secret=",
            "/?secret=%C3%A9",
            "/?secret=a.b.c",
        ):
            assert status_of(address + path) == 403
        assert status_of(f"{address}/_stcore/upload_file/a/b", "PUT") == 403
        assert status_of(f"{address}/_stcore/stream", **upgrade) == 403
        with build_opener(ProxyHandler({})).open(printed) as welcome:
            cookie = welcome.headers["Set-Cookie"].partition(";")[0]
        assert status_of(f"{address}/_stcore/stream", Cookie=cookie, **upgrade) == 101
        assert status_of(f"{address}/", Cookie=cookie[:-1]) == 403

        visits(tmp_path, 1)
        on_the_command_line = (tmp_path / "browser.opened").read_text()
        assert secret not in on_the_command_line
        assert status_of(on_the_command_line) == 403
    with start("--no-browser") as again:
        assert printed_by(again).endswith(secret)


def test_a_folder_that_cannot_be_written_still_gets_a_page(start, tmp_path):
    (tmp_path / "home").touch()
    with start() as process:
        assert "cannot write in" in process.stdout.readline()
        assert visits(tmp_path, 1)[0].startswith(f"{address_of(process)} 200")


def test_a_port_that_is_asked_for_and_taken_is_refused(start, taken_port):
    with start("--port", str(taken_port)) as process:
        assert process.wait(30) == 1
        assert process.stdout.read().startswith(f"Port {taken_port} is in use")


@pytest.mark.parametrize(("holds", "mode"), [("studies.duckdb", 0o700), ("letter.docx", 0o755)])
def test_only_a_folder_of_our_own_is_made_private(tmp_path, holds, mode):
    (tmp_path / holds).touch()
    tmp_path.chmod(0o755)
    launcher._make_private(tmp_path)
    assert mode_of(tmp_path) == mode


@pytest.mark.parametrize(
    ("argument", "words"),
    [("--version", f"tdscore {tdscore.__version__}"), ("--port=70000", "from 1 to 65535")],
)
def test_the_command_answers_without_starting(monkeypatch, capsys, argument, words):
    monkeypatch.setattr(sys, "argv", ["tdscore", argument])
    with pytest.raises(SystemExit):
        cli.main()
    assert words in "".join(capsys.readouterr())
