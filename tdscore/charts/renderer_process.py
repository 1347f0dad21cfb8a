"""The process that draws. It runs as a script, so that it loads vl-convert and nothing else."""

import os
import pickle
import sys
from contextlib import suppress

import vl_convert


def serve() -> None:
    """Answer each request on standard input with an output or an error, until the input ends."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Vega prints its warnings.
    while True:
        function, argument, options = pickle.load(sys.stdin.buffer)
        try:
            answer = getattr(vl_convert, function)(argument, **options)
        except ValueError as error:
            answer = error
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    with suppress(EOFError, KeyboardInterrupt):
        serve()
