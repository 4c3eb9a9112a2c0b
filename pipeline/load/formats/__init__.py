"""From files as people have them to frames that are ready for COPY."""

PLACE_KINDS = ["counties", "towns", "roads", "people", "lands"]
TABLE_KINDS = ["detections", "perimeters", "incidents", "ecoregions", "states", "costs", "drought", *PLACE_KINDS]
RASTER_KINDS = ["land_cover", "fuel", "elevation", "weather", "scenes"]
