"""Download from FIRMS, NIFC, EPA, the Census and the raster archives, and load what comes."""
