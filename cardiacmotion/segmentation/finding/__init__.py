"""Finds the left ventricle and its landmarks in images alone. docs/methods.md says how."""
