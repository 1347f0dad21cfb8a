"""The Liking prediction page, whose tabs are declared in tdscore/topics/prediction."""

from pages.widgets.topic import show_topic

show_topic("liking")
