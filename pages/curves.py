"""The Curves page, whose tabs are declared in tdscore/topics/curves."""

from pages.widgets.topic import show_topic

show_topic("curves")
