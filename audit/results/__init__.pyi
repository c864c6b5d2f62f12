from .results import Results as Results
from .tables import changes_as_json as changes_as_json
