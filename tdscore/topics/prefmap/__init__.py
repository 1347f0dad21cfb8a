"""The QR-PREFMAP page."""
