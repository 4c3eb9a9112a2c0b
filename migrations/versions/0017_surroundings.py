"""Where each cluster is, and who is near it."""

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    pass
