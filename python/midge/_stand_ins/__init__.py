"""What `python -m midge` puts first on the path.

The dist-info folders are for programs such as Ultralytics, which ask for a distribution before they
import it. Their versions are those whose interface Midge has.
"""
