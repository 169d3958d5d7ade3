"""Benchmark tasks and their solutions; the other side of src/targets/python/tasks."""
