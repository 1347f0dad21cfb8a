"""The home page: what tdscore does, or the open study's main answers."""

from pages.overview_parts import answers, welcome
from pages.server.visit import current

if current().study.imported:
    answers.show()
else:
    welcome.show()
