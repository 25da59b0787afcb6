"""A property test for each pass, over its pattern and its near misses."""
