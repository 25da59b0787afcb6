"""What `python -m midge` puts first on the path.

The egg-info files are for programs such as Ultralytics, which ask for a distribution before they
import it. Their versions are those whose interface Midge has. They are not dist-info folders, since
the wheel's builder leaves those out.
"""
