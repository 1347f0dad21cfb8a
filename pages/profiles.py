"""The Profiles page, whose tabs are declared in tdscore/topics/profiles."""

from pages.widgets.topic import show_topic

show_topic("profiles")
