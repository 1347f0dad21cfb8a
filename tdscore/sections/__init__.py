"""What a topic is made of: settings, sections, and the views that pages and reports share."""

from tdscore.sections.context import Context, MissingData, Runner
from tdscore.sections.controls import Choice, Control, Number, Several, Slider, Toggle, Weights
from tdscore.sections.section import Asked, Section, Topic
from tdscore.sections.settings import Conventions, Settings, alpha_setting, seed_setting, setting
from tdscore.sections.view import Action, Apply, Exclude, Undo, View

__all__ = [
    "Action",
    "Apply",
    "Asked",
    "Choice",
    "Context",
    "Control",
    "Conventions",
    "Exclude",
    "MissingData",
    "Number",
    "Runner",
    "Section",
    "Settings",
    "Several",
    "Slider",
    "Toggle",
    "Topic",
    "Undo",
    "View",
    "Weights",
    "alpha_setting",
    "seed_setting",
    "setting",
]
