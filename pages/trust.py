"""The Trust page, whose tabs are declared in tdscore/topics/trust."""

from pages.widgets.topic import show_topic

show_topic("trust")
