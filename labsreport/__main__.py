"""`python -m labsreport` is the `labsreport` command."""

from labsreport.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
