"""Cost-aware severity: classes, losses, networks, the forecast, and how they are judged."""
