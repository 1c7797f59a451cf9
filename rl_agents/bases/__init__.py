"""What the rules in `learning` are built on: tables, episode buffers, traces and weights."""
