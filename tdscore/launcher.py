"""Starting the dashboard on this computer: one server for a data folder, and its browser window."""

import http.client
import os
import runpy
import secrets
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from tdscore.access import HEALTH_PATH, SECRET_VARIABLE, address_with, ticket_for

USUAL_PORT = 8501
_HOST = "127.0.0.1"
_PORTS_TRIED = 100
_UPLOAD_MB = 100
_PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.1
_PORT_FILE, _SECRET_FILE = "tdscore.port", "tdscore.secret"
_SECRET_BYTES = 24
_OWN_FILES = ("studies.", "tdscore.", ".DS_Store")


def store_file() -> Path:
    """Return the file of studies, in the folder that TDSCORE_HOME names or else the user's own."""
    chosen = os.environ.get("TDSCORE_HOME")
    folder = Path(chosen).expanduser().resolve() if chosen else _usual_folder()
    return folder / "studies.duckdb"


def serve(store: Path, port: int | None, *, open_browser: bool) -> None:
    """Run the dashboard until it is stopped, or lead to the one that is running already.

    `store` is the file of studies, and `port` is None for the first free one. `open_browser` shows
    the dashboard once it answers.
    """
    # DuckDB makes its log with the process's default rights. The browser gets the user's own.
    users_umask = os.umask(0o077)
    folder = store.parent
    with ExitStack() as held:
        try:
            _make_private(folder)
            held.enter_context(FileLock(folder / "tdscore.lock", mode=0o600, blocking=False))
        except Timeout:
            port, secret = _running_port(folder), _secret(folder)
            print(f"tdscore is already running at {_address(port, secret)}")
            if open_browser:
                _show(port, secret, users_umask)
            return
        except OSError as error:  # The page explains this, since few analysts read a terminal.
            print(f"tdscore cannot write in {folder}: {error.strerror}.", file=sys.stderr)
        port = _free_port(port)
        os.environ[SECRET_VARIABLE] = secret = _secret(folder)
        with suppress(OSError):
            (folder / _PORT_FILE).write_text(str(port), encoding="ascii")
        print(f"Studies are kept in {store}", flush=True)
        threading.Thread(
            target=_announce, args=(port, secret, open_browser, users_umask), daemon=True
        ).start()
        _run_streamlit(port)


def _usual_folder() -> Path:
    return platformdirs.user_data_path("tdscore", appauthor=False).resolve()


def _make_private(folder: Path) -> None:
    """Shut other users out of the folder, unless the analyst keeps other things in it."""
    folder.mkdir(parents=True, exist_ok=True)
    holds_ours_alone = all(path.name.startswith(_OWN_FILES) for path in folder.iterdir())
    if holds_ours_alone or folder == _usual_folder():
        with suppress(OSError):  # Some drives have no such rights.
            folder.chmod(folder.stat().st_mode & 0o700)


def _secret(folder: Path) -> str:
    """Return the folder's secret. It outlasts a restart, so that open tabs and bookmarks do."""
    file = folder / _SECRET_FILE
    with suppress(OSError, ValueError):
        if len(kept := bytes.fromhex(file.read_text(encoding="ascii"))) == _SECRET_BYTES:
            return kept.hex()
    secret = secrets.token_hex(_SECRET_BYTES)
    with suppress(OSError):
        file.write_text(secret, encoding="ascii")
    return secret


def _free_port(wanted: int | None) -> int:
    ports = [wanted] if wanted else range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED)
    for port in ports:
        with suppress(OSError), socket.create_server((_HOST, port)):
            return port
    sys.exit(f"Port {ports[0]} is in use or reserved. Choose another with --port.")


def _running_port(folder: Path) -> int:
    """Return the port of the tdscore that holds the folder. It may still be starting."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError, ValueError):
            port = int((folder / _PORT_FILE).read_text(encoding="ascii"))
            if _answers(port):
                return port
        time.sleep(_POLL_SECONDS)
    sys.exit("tdscore is already running, but does not answer. Close it, and start again.")


def _address(port: int, secret: str) -> str:
    return address_with(f"http://{_HOST}:{port}", secret)


def _answers(port: int) -> bool:
    """Unlike urllib, http.client never goes through a company's proxy."""
    try:
        with closing(http.client.HTTPConnection(_HOST, port, timeout=2)) as connection:
            connection.request("GET", HEALTH_PATH)
            return connection.getresponse().status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False


def _announce(port: int, secret: str, open_browser: bool, umask: int) -> None:
    while not _answers(port):
        time.sleep(_POLL_SECONDS)
    print(f"tdscore is running at {_address(port, secret)} (Ctrl+C stops it)", flush=True)
    if open_browser:
        _show(port, secret, umask)


def _show(port: int, secret: str, umask: int) -> None:
    """Open the browser from a process apart, so that Ctrl+C here does not close the browser."""
    subprocess.Popen(
        [sys.executable, "-I", "-m", "webbrowser", "-t", _address(port, ticket_for(secret))],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        umask=umask,
    )


def _run_streamlit(port: int) -> None:
    package = Path(__file__).parent
    installed = package / "_app" / "app.py"
    app = installed if installed.exists() else package.parent / "app.py"
    sys.argv = ["streamlit", "run", str(app), f"--server.address={_HOST}", f"--server.port={port}"]
    sys.argv += [f"--server.allowedHosts={host}" for host in (_HOST, "localhost")]
    # The analyst's own Streamlit settings must not move the dashboard from the address given out.
    sys.argv += ["--server.baseUrlPath=", "--server.headless=true"]
    sys.argv += ["--logger.hideWelcomeMessage=true", f"--server.maxUploadSize={_UPLOAD_MB}"]
    runpy.run_module("streamlit", run_name="__main__")
