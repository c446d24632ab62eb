"""`python -m otcheck`."""

from otcheck.cli import main

if __name__ == "__main__":
    main()
