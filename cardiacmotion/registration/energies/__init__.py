"""The terms of the objective function, one in each file. docs/methods.md writes out their sum."""
