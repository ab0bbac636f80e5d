"""The process: `skillverdict`, or `python -m skillverdict`."""

import atexit
import gc


def run() -> None:
    # Nearly all that we allocate is free of cycles or lives to the end. Searching it for garbage
    # as often as Python does by default, and again at exit, takes a quarter of a short check.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from skillverdict.cli.main import main

    main(prog_name="skillverdict")


if __name__ == "__main__":
    run()
