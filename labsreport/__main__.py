"""`python -m labsreport` is the `labsreport` command."""

from labsreport.cli import program

if __name__ == "__main__":
    raise SystemExit(program())
