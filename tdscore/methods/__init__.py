"""The five published methods, on arrays. Each file or package begins with its equations."""
