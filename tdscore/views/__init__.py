"""What each tab shows: a finding, figures and tables. The pages and the report share them."""

from tdscore.views.view import Context, MissingData, Runner, View, exclusion_table

__all__ = ["Context", "MissingData", "Runner", "View", "exclusion_table"]
