"""The web app: the live map, its API and who may use them."""
