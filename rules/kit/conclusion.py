from rules.kit.board import TOTAL as TOTAL  # FORWARD
from rules.kit.board import Clue as Clue  # FORWARD
from rules.kit.hooks import Conclusion as Conclusion  # FORWARD
from rules.kit.hooks import Derived as Derived  # FORWARD
