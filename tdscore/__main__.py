"""`python -m tdscore` is the `tdscore` command."""

from tdscore.cli import main

if __name__ == "__main__":
    main()
