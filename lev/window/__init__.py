"""Regions at run time: budgets, eviction, stages and assembly, with no I/O."""
