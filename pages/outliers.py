"""The Outliers page, whose tabs are declared in tdscore/topics/outliers."""

from pages.widgets.topic import show_topic

show_topic("outliers")
