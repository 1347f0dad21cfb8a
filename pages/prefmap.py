"""The QR-PREFMAP page, whose tabs are declared in tdscore/topics/prefmap."""

from pages.widgets.topic import show_topic

show_topic("prefmap")
