from midge import *  # noqa: F403
