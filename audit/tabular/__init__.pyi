from .limits import MOST_BYTES as MOST_BYTES
