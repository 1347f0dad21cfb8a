"""The Consumer test page, whose tabs are declared in tdscore/topics/consumers."""

from pages.widgets.topic import show_topic

show_topic("consumers")
