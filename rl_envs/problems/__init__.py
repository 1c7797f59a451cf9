"""One problem a file. Each has a `make` whose docstring is the problem's page in the manual."""
