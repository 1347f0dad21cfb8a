"""The Synergies page, whose tabs are declared in tdscore/topics/synergies."""

from pages.widgets.topic import show_topic

show_topic("synergies")
