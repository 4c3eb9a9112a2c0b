"""Weather features, and a forecast for each half-day."""

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    pass
