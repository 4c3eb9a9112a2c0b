"""Download from FIRMS, NOAA, NIFC, EPA, the Census and the raster archives, and load what comes."""
