import subprocess
import sys
from pathlib import Path

# Asks what another thread might, while each class is half made.
UNLUCKY_START = """
import abc
from collections.abc import Mapping

finish_class = abc._abc_init

def ask_then_finish(cls):
    if cls.__bases__[0].__module__.startswith("pyarrow"):
        Mapping.register(type("Fresh", (), {}))  # As any registration does, this drops each "no".
        isinstance((), Mapping)
    finish_class(cls)

abc._abc_init = ask_then_finish
import app, pyarrow
print(isinstance((), Mapping))
"""


def test_a_visitor_who_arrives_while_the_libraries_load_does_not_break_them():
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", UNLUCKY_START], cwd=root, text=True)
    assert printed.strip() == "False"
