"""Model-based methods: functions from a model to a solution."""
