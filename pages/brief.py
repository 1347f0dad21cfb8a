"""The Next product page, whose tabs are declared in tdscore/topics/brief."""

from pages.widgets.topic import show_topic

show_topic("brief")
