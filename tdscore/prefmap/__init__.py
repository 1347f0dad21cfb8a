"""External preference mapping: the classic map, and QR-PREFMAP on top of it."""
