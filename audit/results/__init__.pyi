from .comparison import AllReworded as AllReworded
from .comparison import compare as compare
from .results import Results as Results
from .tables import changes_as_json as changes_as_json
