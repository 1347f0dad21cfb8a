"""The QR-PREFMAP page, which tdscore/topics/layout.py lays out."""

from pages.widgets.analysis import show_page

show_page("prefmap")
