"""From the catalog's source files to the columns that `assemble` takes."""
