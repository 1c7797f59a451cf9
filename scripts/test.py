"""Set up `.venv` with the development tools and run the tests. Arguments go to pytest."""

import sys

from local_env import ROOT, run_module

if __name__ == "__main__":
    arguments = ["-q", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadgroup", *sys.argv[1:]]
    sys.exit(run_module("pytest", arguments, extra="dev", folder=ROOT))
