"""Operator descriptions, in a file for each folder of src/ops."""
