"""Starts the web app. It takes the flags of `plugtagger serve`."""

import sys

from app.cli.main import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
