"""What the live sources keep between fetches."""

import sqlalchemy as sa
from alembic import op

from firesift.migrations.columns import TIME, add, index, key, optional, required, table

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    add("sensors", *optional(sa.Text, "bucket"), *optional(TIME, "retired_at"))
    table("current_fires", key("kind", sa.Text), key("fire_id", sa.Text), required("stamp", sa.Text))
    index("fetches", "product", "satellite", "fetch_id")
    index("coverage_statements", "load_id")
    # Nearly all loads are scans, which whoever looks for these few must not have to read.
    for name, condition in (("facts", "facts IS NOT NULL"), ("withdrawals", "withdrawn_ids <> '{}'")):
        op.execute(f"CREATE INDEX load_contents_with_{name} ON firesift.load_contents (load_id) WHERE {condition}")
