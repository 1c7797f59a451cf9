"""One section of the benchmark a file. Each has a `measure()` that yields `Row`s."""
