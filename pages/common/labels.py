"""Words for options that several pages offer."""

TIME_LABELS = {
    "normalized": "Normalized, start to stop",
    "seconds": "Seconds",
    "from_first_click": "Normalized, from first click",
}
PHASE_LABELS = {
    "whole": "Throughout",
    "early": "First third",
    "middle": "Middle third",
    "late": "Last third",
}
