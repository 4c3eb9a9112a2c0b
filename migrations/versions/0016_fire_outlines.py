"""Each fire's outline after each half-day."""

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    pass
