"""What leaves tdscore: reports, tables and study files."""
