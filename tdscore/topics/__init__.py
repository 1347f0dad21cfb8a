"""A folder for each page, with its analyses, charts and sections. `catalogue` lists them."""
